#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/graph/archive.h"
#include "posecast/graph/compile/compiler.h"

namespace posecast::graph {

// Compiled graphs, and rigs, by name. Worlds share one, and any thread may use it. A name never changes its meaning:
// changed files make another edition. What a catalog hands out lives at least as long as that catalog does.
class Catalog {
 public:
  // Compiles the graph and each of its variations, and then calls `confirm`. It adds nothing and returns false if there
  // are errors, if the name is taken, or if `confirm` returns false.
  bool Add(const std::string& name, const GraphSource& graph, GraphFinder& finder, Diagnostics& diagnostics,
           const std::function<bool()>& confirm = nullptr);
  // For characters without a graph. A name that is taken keeps its rig.
  void AddRig(const std::string& name, std::shared_ptr<const Rig> rig);

  bool Has(std::string_view name) const;
  absl::StatusOr<const Program*> Find(std::string_view name, std::string_view variation = {}) const;
  // The program that plays the clips of the rig of that name.
  absl::StatusOr<const Program*> FindPlayer(std::string_view rig) const;
  // Also finds the rigs of other editions that are still in use. Returns null if there is none.
  std::shared_ptr<const Rig> FindRig(uint64_t id) const;

  // The names of the windows in all the graphs and rigs that a character of this skeleton could play.
  std::set<std::string> WindowsFor(const Skeleton& skeleton) const;
  // These two are of all its rigs.
  bool HasHitboxGroup(const std::string& group) const;
  std::set<std::string> HitboxGroups() const;

  // By name.
  std::vector<GraphInfo> List() const;
  std::vector<std::string> ListRigs() const;

  // Editions.

  // Makes the catalog an edition of that archive. Call it before anything of the catalog is in use. Without a number,
  // the edition is numbered by what it has.
  void Publish(std::shared_ptr<Archive> archive, std::optional<uint64_t> number = std::nullopt);
  // 0 until then.
  uint64_t edition() const { return edition_; }
  Archive& archive() const { return *archive_; }
  // Takes a graph of another edition as it is there.
  void Adopt(const std::string& name, const Catalog& other);
  // Its own of the same name and variation, or if it has none, the same.
  const Program* VersionOf(const Program& program) const;
  // Whether this very version of the program is one of the catalog's own.
  bool Holds(const Program& program) const;
  std::vector<std::shared_ptr<const Program>> AllPrograms() const;

  struct Changes {
    std::vector<std::string> graphs;
    std::vector<std::string> rigs;
  };
  // Those that only one has, or that differ.
  Changes ChangesFrom(const Catalog& other) const;

 private:
  using Programs = std::map<std::string, std::shared_ptr<const Program>, std::less<>>;

  static void AdviseOnParameters(const Programs& variations, const GraphSource& graph, Diagnostics& diagnostics);
  std::shared_ptr<const Program> Keep(std::shared_ptr<Program> program);
  // Returns the catalog's program of the same name and variation, or null.
  const Program* NamesakeOf(const Program& program) const;

  mutable std::mutex mutex_;
  std::map<std::string, Programs, std::less<>> graphs_;  // By variation, of which the default's name is empty.
  Programs players_;
  std::set<std::string> hitbox_groups_;

  uint64_t edition_ = 0;
  std::shared_ptr<Archive> archive_ = std::make_shared<Archive>();
  std::shared_ptr<const uint64_t> edition_lease_;
};

}  // namespace posecast::graph
