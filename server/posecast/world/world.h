// World: a set of characters that tick together, for a game to run in its own process. docs/game-server.md shows how
// to use one, and docs/rollback.md covers saving, restoring and logs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "posecast/pose/batch.h"
#include "posecast/pose/recipe.h"
#include "posecast/rig/rig.h"
#include "posecast/wire/command.h"
#include "posecast/wire/hit.h"
#include "posecast/wire/obstacle.h"
#include "posecast/wire/query.h"
#include "posecast/wire/tick.h"
#include "posecast/world/limits.h"
#include "posecast/world/physics.h"
#include "posecast/world/saves.h"
#include "posecast/world/threads.h"
#include "posecast/world/world_event.h"

namespace posecast::graph {
class Catalog;
}

namespace posecast {

class WorldInternals;

// The threads and the physics engine that a world runs on.
struct WorldHost {
  Threads threads = AllCores;
  std::unique_ptr<Physics> physics;  // A world without physics has no ragdolls.
};

// What a log holds, besides all that changes its world.
struct LogOptions {
  bool queries = false;  // Each hit query with its hits, for `posecast replay` to list and explain.
};

// Names one character at the end of one tick.
struct CharacterAt {
  CharacterId character = 0;
  uint64_t tick = 0;
};

// A match or a zone: characters that tick together.
//
// A command is checked when it is sent, and then waits for the next tick. A call that fails changes nothing.
//
// One thread at a time may use a world. The world spreads its own work over its host's threads. A world that has been
// moved from may only be assigned to or destroyed.
class World {
 public:
  // Receives one batch of poses. Pose `i` of the batch belongs to item `which[i]` of the list that was asked for.
  using PoseVisitor = absl::FunctionRef<void(std::span<const uint32_t> which, PoseBatch& poses)>;

  // Makes an empty world at tick 0, whose characters get their graphs from the catalog. Fails if an option is out of
  // range.
  static absl::StatusOr<World> Create(std::shared_ptr<const graph::Catalog> catalog, const WorldOptions& options = {},
                                      WorldHost host = {});

  World(World&& other) noexcept;
  World& operator=(World&& other) noexcept;
  ~World();

  // Commands.

  // Adds a character, and returns its id. The character appears on the next tick, at the start of its graph, with the
  // commands that it has been sent meanwhile. Time first passes for it on the tick after that.
  absl::StatusOr<CharacterId> Spawn(const NewCharacter& character);
  // Removes the character on the next tick, and drops the commands that are scheduled for it.
  absl::Status Despawn(CharacterId id);
  // Queues commands for the character: either all of them, or none. A `tick` of 0 means the next tick. Commands for a
  // later tick are checked only when that tick comes, and a failure is then in its report.
  absl::Status Send(CharacterId id, std::span<const Command> commands, uint64_t tick = 0);
  // Sets values on a blackboard, which is made if it is new. Each character that is bound to the blackboard is sent the
  // values that it has parameters for.
  absl::Status WriteBlackboard(const std::string& name, std::span<const SetParameter> values);
  // Deletes a blackboard. The characters that were bound to it keep the values of their parameters.
  absl::Status DeleteBlackboard(const std::string& name);
  // Returns a blackboard's values, sorted by name. They include writes that its characters are still waiting for.
  absl::StatusOr<std::vector<SetParameter>> GetBlackboard(const std::string& name) const;
  // Changes what ragdolls collide with, and what can block hits. Removes the obstacles that `remove` names, and then
  // adds those in `set`, each of which replaces any obstacle of the same name.
  absl::Status SetObstacles(std::span<const Obstacle> set, std::span<const std::string> remove = {});
  // Switches to another edition of the world's catalog. On the next tick, characters whose graphs have changed take the
  // new versions. They keep their parameters, and their machines' states by name.
  absl::Status Reload(std::shared_ptr<const graph::Catalog> catalog);

  // Ticks.

  // Runs one whole tick.
  void Step() {
    BeginTick();
    EndTick();
  }
  // Runs the first half of a tick, which applies the waiting commands and advances every character's graph. If the
  // previous tick is still open, this ends it first.
  void BeginTick();
  // Overrides a character's placement, for example after the game's collision, before the history and clients see the
  // tick. Call it between BeginTick() and EndTick().
  absl::Status Correct(const Correction& correction);
  // Runs the second half of a tick, which moves ragdolls and followers, closes the tick's history, and sweeps weapons.
  // Does nothing unless a tick is open.
  void EndTick();
  // Returns what happened on the last tick. Between the halves it reports the first half, which has no strikes. The
  // reference is valid until the next call that ticks, restores or reports.
  const TickReport& Report();
  // Returns the last tick's events, sorted by character. This is cheaper than Report(), since it copies nothing.
  std::span<const WorldEvent> events() const;

  // Queries.

  // Returns what a ray or an overlap hits, the nearest first. It sees only ticks that have ended.
  absl::StatusOr<std::vector<Hit>> FindHits(const HitQuery& query) const;
  // Does the same, and also says why the query hit or missed. That takes several times as long.
  absl::StatusOr<ExplainedHits> ExplainHits(const HitQuery& query) const;
  // Returns where a character and its joints, sockets and hitboxes were. It sees only ticks that have ended.
  absl::StatusOr<Location> Locate(const LocateQuery& query) const;
  // Returns the character's parameters, states and placement as of the last tick.
  absl::StatusOr<CharacterState> GetCharacter(CharacterId id) const;
  // Returns what the character's graph is doing and why, for debugging.
  absl::StatusOr<Explanation> Explain(CharacterId id) const;

  // Rollback, in memory. Saving into the same `saved` again reuses its memory, and does not allocate.

  // Saves one character as of the last tick, without the commands that wait for it.
  absl::Status Save(CharacterId id, std::optional<SavedCharacter>& saved) const;
  // Restores a character to a saved state, which may be another character's. This drops its waiting commands, and
  // counts as a teleport. The next tick ends and begins windows to match the new state.
  absl::Status Restore(CharacterId id, const SavedCharacter& saved);
  // Saves the whole world. Call it straight after a tick has ended, before any command for the next.
  absl::Status Save(SavedWorld& saved) const;
  // Restores the whole world to a save. If the save is of this world's own recent past, the ticks that then run again
  // deliver only the events and strikes that differ.
  absl::Status Restore(const SavedWorld& saved);
  // Makes the events up to `tick` final: after a rollback, no event of that tick or an earlier one is delivered or
  // retracted.
  void Confirm(uint64_t tick);
  // These return a hash of one character's state, and of the whole world's. Equal states have equal hashes everywhere.
  absl::StatusOr<uint64_t> Hash(CharacterId id) const;
  uint64_t Hash() const;

  // Snapshots and logs, for files.

  // Returns the bytes of a snapshot of one character, or of the whole world if `id` is 0. The rules of Save() apply.
  absl::StatusOr<std::string> SaveSnapshot(CharacterId id = 0) const;
  // Restores a character's snapshot into the character `id`, or a world's snapshot if `id` is 0.
  absl::Status LoadSnapshot(std::string_view snapshot, CharacterId id = 0);
  // Starts a log of the world as it is now, and of all that is done to it from now on. The file must not exist yet.
  absl::Status Record(const std::filesystem::path& file, const LogOptions& options = {});
  // Returns the error that has stopped the log, or OK.
  absl::Status recording_status() const;

  // Reading.

  const std::shared_ptr<const graph::Catalog>& catalog() const;
  const WorldOptions& options() const;
  // Returns the number of ticks in a second.
  double tick_rate() const;
  // Returns the number of the last tick that has begun.
  uint64_t tick() const;
  // Returns whether BeginTick() has been called, and its EndTick() has not.
  bool is_mid_tick() const;
  // Returns the ids of the characters that took part in the last tick, in ascending order.
  std::span<const CharacterId> characters() const;

  // rig(), placement() and Describe() take an id from characters(), and abort if the world has no such character. A
  // PoseVisitor may call them.
  const Rig& rig(CharacterId id) const;
  const Placement& placement(CharacterId id) const;
  // Returns the recipe of the character's pose. Its operations may be kept in `storage`. The recipe is valid until the
  // next call that changes the world.
  Recipe Describe(CharacterId id, std::vector<Operation>& storage) const;

  // Computes the local poses of `ids`, which must be among characters(), in batches. `visit` is called from several
  // threads at once, and should use the poses while they are in cache.
  void Pose(std::span<const CharacterId> ids, PoseVisitor visit) const;
  // Like Pose(), for ticks that have ended. Fails if a tick is not in the history. A character that did not exist on
  // its tick is left out.
  absl::Status PosePast(std::span<const CharacterAt> list, PoseVisitor visit) const;

 private:
  friend class WorldInternals;

  // The objects that do the work. world.cc lists them.
  struct Parts;

  explicit World(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
  WorldInternals* internals_;  // Points into `parts_`, so that WorldInternals::Of can be inline.
};

}  // namespace posecast
