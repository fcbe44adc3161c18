// Gathers the events that characters' graphs emit during a tick into the one list that the world delivers.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "posecast/graph/runtime/context.h"
#include "posecast/world/rollback/rollback_event_filter.h"
#include "posecast/world/tick/tick_runs.h"
#include "posecast/world/world_event.h"

namespace posecast::world_internal {

class CharacterTable;

// Holds the events of the latest tick. Each chunk of characters has a list of its own while the graphs advance, and the
// lists are then joined in order, so the result does not depend on threads.
//
// Worker threads may call StartChunk() and Collect() for different chunks at once. All else is for the world's thread.
class TickEvents {
 public:
  TickEvents(CharacterTable& characters, RollbackEventFilter& filter) : characters_(characters), filter_(filter) {}

  // Returns the last tick's events, sorted by character.
  std::span<const WorldEvent> delivered() const { return delivered_; }
  // Returns the point events (those that are not windows) that the last tick emitted before a rollback, but not when it
  // ran again.
  std::span<const WorldEvent> retracted() const { return retracted_; }

  // Appends to `events` the events for game code that the character's graph has just left in `workspace`. It also
  // applies any change of body group (a switchable mesh part), and records window begins and ends for the character's
  // weapons.
  void Collect(size_t index, const graph::Workspace& workspace, std::vector<WorldEvent>& events);
  // Calls Collect() for a character that has not appeared yet. Its events wait for the tick on which it does.
  void CollectFromSpawned(size_t index, const graph::Workspace& workspace) { Collect(index, workspace, spawned_); }
  // Calls Collect() for a character that this tick removes.
  void CollectFromDespawned(size_t index, const graph::Workspace& workspace) { Collect(index, workspace, delivered_); }

  // A tick calls the functions from BeginTick() to FilterRepeats() in this order.

  // Drops the previous tick's events.
  void BeginTick() { delivered_.clear(); }
  // Sorts the events of the characters that appear on this tick, sets their parents, and drops the events of any
  // character that has already been despawned. Call it before despawned characters are removed.
  void FinishSpawned();
  // Allocates an event list for each chunk of the characters that have appeared.
  void PrepareChunks();
  // Empties and returns the list that one chunk's events are to be collected in.
  std::vector<WorldEvent>& StartChunk(size_t chunk);
  // Concatenates all the lists into delivered(), and adds an end or a begin for each window that a character's restore
  // closed or opened.
  void JoinChunks();
  // If `tick` is running again after a rollback, removes the events already delivered, and fills in retracted().
  void FilterRepeats(uint64_t tick, uint64_t timeline, TickRuns runs) {
    filter_.FilterEvents(tick, timeline, runs, delivered_, retracted_);
  }
  // Returns the runs (see TickRuns) of the events that are kept past their own tick, whose programs must stay alive.
  std::vector<uint64_t> RunsOfLingeringEvents() const { return filter_.RunsOfLingeringEvents(); }

  // Restoring.

  // Records how a restore changes the character's open windows. Call it with a `sign` of -1 before the restore, and of
  // 1 afterwards. The next tick delivers the ends and begins that make up the difference.
  void CountWindowsOfRestored(size_t index, int sign);
  // Returns whether the next tick has such ends or begins to deliver.
  bool has_restored_windows() const { return !restored_windows_.empty(); }
  // Drops all events, because the whole world has been restored.
  void Clear();

 private:
  CharacterTable& characters_;
  RollbackEventFilter& filter_;
  std::vector<WorldEvent> delivered_;
  std::vector<WorldEvent> retracted_;
  std::vector<WorldEvent> spawned_;  // The events of characters that have not appeared yet.
  std::vector<std::vector<WorldEvent>> by_chunk_;
  WindowBalance restored_windows_;
};

}  // namespace posecast::world_internal
