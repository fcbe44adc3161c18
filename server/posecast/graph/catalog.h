// The compiled graphs and the rigs that characters can be made from.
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

// Holds compiled graphs, and rigs, by name. Worlds share a catalog, and any thread may use it. A name never changes its
// meaning: changed files make another catalog, called an edition. What a catalog hands out lives at least as long as
// that catalog does.
class Catalog {
 public:
  // Compiles the graph and each of its variations, and then calls `confirm`. It adds nothing and returns false if there
  // are errors, if the name is taken, or if `confirm` returns false.
  bool Add(const std::string& name, const GraphSource& graph, GraphFinder& finder, Diagnostics& diagnostics,
           const std::function<bool()>& confirm = nullptr);
  // Adds a rig for characters that have no graph. If the name is taken, the earlier rig stays.
  void AddRig(const std::string& name, std::shared_ptr<const Rig> rig);

  // Returns whether there is a graph of that name.
  bool Has(std::string_view name) const;
  // Returns the program of one variation of a graph. An empty `variation` is the default one.
  absl::StatusOr<const Program*> Find(std::string_view name, std::string_view variation = {}) const;
  // Returns the program that plays the clips of the rig of that name.
  absl::StatusOr<const Program*> FindPlayer(std::string_view rig) const;
  // Returns the rig with that id, or null. This also finds the rigs of other editions that are still in use.
  std::shared_ptr<const Rig> FindRig(uint64_t id) const;

  // Returns the names of the windows in all the graphs and rigs that a character of this skeleton could play.
  std::set<std::string> WindowsFor(const Skeleton& skeleton) const;
  // These two look at the hitboxes of all the catalog's rigs.
  bool HasHitboxGroup(const std::string& group) const;
  std::set<std::string> HitboxGroups() const;

  // These two list the graphs and the rigs, sorted by name.
  std::vector<GraphInfo> List() const;
  std::vector<std::string> ListRigs() const;

  // Makes the catalog an edition of that archive. Call it before anything in the catalog is in use. Without a `number`,
  // the edition's number is a hash of its programs.
  void Publish(std::shared_ptr<Archive> archive, std::optional<uint64_t> number = std::nullopt);
  // Returns the edition's number, which is 0 until Publish is called.
  uint64_t edition() const { return edition_; }
  Archive& archive() const { return *archive_; }
  // Adds a graph of another edition, without compiling it again. Does nothing if that edition has no such graph.
  void Adopt(const std::string& name, const Catalog& other);
  // Returns this catalog's program of the same name and variation, or `program` itself if the catalog has none.
  const Program* VersionOf(const Program& program) const;
  // Returns whether this very version of the program is one of the catalog's own.
  bool Holds(const Program& program) const;
  std::vector<std::shared_ptr<const Program>> AllPrograms() const;

  // The names of the graphs and rigs that differ between two catalogs.
  struct Changes {
    std::vector<std::string> graphs;
    std::vector<std::string> rigs;
  };
  // Returns the names that only one of the catalogs has, or whose programs differ.
  Changes ChangesFrom(const Catalog& other) const;

 private:
  using Programs = std::map<std::string, std::shared_ptr<const Program>, std::less<>>;

  // Gives advice about each parameter that no variation reads.
  static void AdviseOnParameters(const Programs& variations, const GraphSource& graph, Diagnostics& diagnostics);
  // Notes the program's hitbox groups, and returns the copy of it that the catalog is to hold. Hold `mutex_` to call
  // this.
  std::shared_ptr<const Program> Register(std::shared_ptr<Program> program);
  // Returns the catalog's program of the same name and variation, or null.
  const Program* FindSameName(const Program& program) const;

  mutable std::mutex mutex_;
  std::map<std::string, Programs, std::less<>> graphs_;  // Each graph's variations. The default's name is empty.
  Programs players_;                                     // Each rig's program, by the rig's name.
  std::set<std::string> hitbox_groups_;

  uint64_t edition_ = 0;
  std::shared_ptr<Archive> archive_ = std::make_shared<Archive>();
  std::shared_ptr<const uint64_t> edition_lease_;
};

}  // namespace posecast::graph
