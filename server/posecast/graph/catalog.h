#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/graph/archive.h"
#include "posecast/graph/compiler.h"

namespace posecast::graph {

// Compiled graphs, and rigs, by name. Worlds share one, and any thread may use it. A name never changes its meaning:
// changed files make another edition. What any edition hands out lives as long as one of them does.
class Catalog {
 public:
  // Compiles the graph and each of its variations. After errors, or if the name is taken, it adds nothing and returns
  // false.
  bool Add(const std::string& name, const GraphSource& graph, GraphFinder& finder, Diagnostics& diagnostics);
  // For characters without a graph. A name that is taken keeps its rig.
  void AddRig(const std::string& name, std::shared_ptr<const Rig> rig);

  bool Has(std::string_view name) const;
  absl::StatusOr<const Program*> Find(std::string_view name, std::string_view variation = {}) const;
  // The program that plays the clips of the rig of that name.
  absl::StatusOr<const Program*> FindPlayer(std::string_view rig) const;
  const Rig* FindRig(uint64_t id) const;

  // The names of the windows in all the graphs and rigs that a character of this skeleton could play.
  std::set<std::string> WindowsFor(const Skeleton& skeleton) const;
  // These two are of all its rigs.
  bool HasHitboxGroup(const std::string& group) const;
  std::set<std::string> HitboxGroups() const;

  // By name.
  std::vector<GraphInfo> List() const;
  std::vector<std::string> ListRigs() const;

  // Editions.

  // Before anything of it is in use: numbers it by what it has, and makes it one of that archive's.
  void Publish(std::shared_ptr<Archive> archive);
  // 0 until then.
  uint64_t edition() const { return edition_; }
  Archive& archive() const { return *archive_; }
  // Takes a graph of another edition as it is there.
  void Adopt(const std::string& name, const Catalog& other);
  // Its own of the same name and variation, or if it has none, the same.
  const Program* VersionOf(const Program& program) const;

  struct Changes {
    std::vector<std::string> graphs;
    std::vector<std::string> rigs;
  };
  // Those that only one has, or that differ.
  Changes ChangesFrom(const Catalog& other) const;

 private:
  using Programs = std::map<std::string, const Program*, std::less<>>;

  static void AdviseOnParameters(const Programs& variations, const GraphSource& graph, Diagnostics& diagnostics);
  const Program* Keep(std::shared_ptr<Program> program);

  mutable std::mutex mutex_;
  std::map<std::string, Programs, std::less<>> graphs_;  // By variation, of which the default's name is empty.
  Programs players_;
  std::set<std::string> hitbox_groups_;

  uint64_t edition_ = 0;
  std::shared_ptr<Archive> archive_ = std::make_shared<Archive>();
  std::map<const Program*, std::shared_ptr<Program>> unpublished_;
};

}  // namespace posecast::graph
