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

// Holds compiled graphs and rigs, by name. Worlds share a catalog, and it is thread-safe. An entry is never replaced:
// reloading changed files makes another catalog, called an edition. The pointers that a catalog returns stay valid for
// at least as long as the catalog.
class Catalog {
 public:
  // Compiles `graph` and each of its variations, and adds them under `name`. `confirm`, if given, is called after a
  // successful compilation, and can veto the addition. Adds nothing and returns false if there are errors, if `name` is
  // taken, or if `confirm` returns false.
  bool Add(const std::string& name, const GraphSource& graph, GraphFinder& finder, Diagnostics& diagnostics,
           const std::function<bool()>& confirm = nullptr);
  // Adds a rig for characters that have no graph. If the name is taken, the earlier rig stays.
  void AddRig(const std::string& name, std::shared_ptr<const Rig> rig);
  // Adds a program that has been compiled already. If its name and variation are taken, only snapshots can find it, and
  // only while the caller keeps it alive.
  void AddProgram(const std::shared_ptr<Program>& program);

  // Returns whether there is a graph called `name`.
  bool Has(std::string_view name) const;
  // Returns the program of one variation of a graph. An empty `variation` is the default one. If `rig` is not empty,
  // the program runs on the rig of that name. It is then compiled on first use, and the error names what the rig lacks.
  absl::StatusOr<const Program*> Find(std::string_view name, std::string_view variation = {},
                                      std::string_view rig = {}) const;
  // These return the program that a command means, for a character whose main program is `main`.
  absl::StatusOr<const Program*> Find(const Attach& attach, const Program& main) const;
  absl::StatusOr<const Program*> Find(const ChangeGraph& change, const Program& main) const;
  // Returns the *player* of the rig called `rig`: the program that plays its clips for a character without a graph.
  absl::StatusOr<const Program*> FindPlayer(std::string_view rig) const;
  // Returns the rig whose id is `id`, or null. This also finds the rigs of other editions that are still in use.
  std::shared_ptr<const Rig> FindRig(uint64_t id) const;
  // Returns the program whose Program::version is `version`, or null. This too searches the other editions.
  std::shared_ptr<const Program> FindVersion(uint64_t version) const;

  // Returns the names of the windows in all the graphs and rigs that a character with `skeleton` could play.
  std::set<std::string> WindowsFor(const Skeleton& skeleton) const;
  // Returns whether any of the catalog's rigs has a hitbox in `group`.
  bool HasHitboxGroup(const std::string& group) const;
  // Returns the names of the hitbox groups of all the catalog's rigs.
  std::set<std::string> HitboxGroups() const;
  // These two do the same for the windows that any graph or rig can open.
  bool HasWindow(const std::string& window) const;
  std::set<std::string> Windows() const;

  // These two list the graphs and the rigs, sorted by name.
  std::vector<GraphInfo> List() const;
  std::vector<std::string> ListRigs() const;

  // Gives the catalog an edition number, and registers its programs in `archive`. Call it before anything in the
  // catalog is in use. Without a `number`, the edition's number is a hash of its programs.
  void Publish(std::shared_ptr<Archive> archive, std::optional<uint64_t> number = std::nullopt);
  // Returns the edition's number, which is 0 until Publish is called.
  uint64_t edition() const { return edition_; }
  Archive& archive() const { return *archive_; }
  // Shares the graph called `name` from `other`, another edition, without recompiling it. Does nothing if `other` has
  // no such graph.
  void Adopt(const std::string& name, const Catalog& other);
  // Returns this catalog's version of `program`, which has the same name and variation, or `program` itself if there is
  // none.
  const Program* VersionOf(const Program& program) const;
  // Returns whether the catalog holds `program` itself, rather than another version of it or none.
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

  // Reports advice, a warning that only `posecast check` shows, for each parameter that no variation reads.
  static void AdviseOnParameters(const Programs& variations, const GraphSource& graph, Diagnostics& diagnostics);
  // Records the names of the program's hitbox groups and windows. The caller must hold `mutex_`.
  void NoteNames(const Program& program) const;
  // Calls NoteNames, and registers the program in the archive if the catalog is published. Returns the
  // program to store, which may be the archive's identical copy. The caller must hold `mutex_`.
  std::shared_ptr<const Program> Register(std::shared_ptr<Program> program) const;
  // Returns the program of a graph on the rig that its files name. The caller must hold `mutex_`, as for the next two.
  absl::StatusOr<const Program*> FindOnOwnRig(std::string_view name, std::string_view variation) const;
  // Returns the rig called `name`, which may be one that only a graph names.
  absl::StatusOr<std::shared_ptr<const Rig>> FindRigNamed(std::string_view name) const;
  // Returns the program of a graph on the rig called `rig`, from `on_other_rigs_` or else by compiling it.
  absl::StatusOr<const Program*> FindOnRig(const std::string& name, const std::string& variation,
                                           const std::string& rig) const;
  // Returns any program of this or another edition that passes `test`, or null.
  std::shared_ptr<const Program> FindAny(Archive::Test test) const;
  // Returns the catalog's program with the same name, variation and body as `program`, or null.
  const Program* FindSameName(const Program& program) const;

  mutable std::mutex mutex_;
  std::map<std::string, Programs, std::less<>> graphs_;  // Each graph's variations. The default's name is empty.
  Programs players_;                                     // Each rig's program, by the rig's name.
  // The graphs that have been asked for on other rigs, by Program::id. A failure is kept too, since it is slow to find.
  mutable std::map<uint64_t, absl::StatusOr<std::shared_ptr<const Program>>> on_other_rigs_;
  mutable std::set<std::string> hitbox_groups_;
  mutable std::set<std::string> windows_;

  uint64_t edition_ = 0;
  std::shared_ptr<Archive> archive_ = std::make_shared<Archive>();
  std::shared_ptr<const uint64_t> edition_lease_;  // Marks the edition as in use in the archive.
};

}  // namespace posecast::graph
