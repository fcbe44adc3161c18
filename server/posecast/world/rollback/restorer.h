// Restores a character, or a whole world, to a saved state.
#pragma once

#include <cstdint>

#include <absl/status/status.h>

#include "posecast/world/rollback/world_data.h"

namespace posecast::world_internal {

class CharacterTable;
class CommandQueue;
class Followers;
class HistoryRecorder;
class Ragdolls;
class RollbackEventFilter;
class Saver;
class TickEvents;
class TickReporter;
class WorldAssets;
class WorldClock;
class WorldLog;

// Carries out a restore, by updating each part of the world in the right order. It runs on the world's thread.
//
// A *rollback* is a restore of the whole world to its own recent past. It keeps the history, and the record of which
// events have been delivered. Any other restore of the whole world clears both.
class Restorer {
 public:
  // The parts of the world that a restore touches.
  struct Dependencies {
    WorldClock& clock;
    WorldAssets& assets;
    CharacterTable& characters;
    CommandQueue& commands;
    Obstacles& obstacles;
    Followers& followers;
    Ragdolls& ragdolls;
    HistoryRecorder& recorder;
    RollbackEventFilter& event_filter;
    TickEvents& events;
    TickReporter& reporter;
    const Saver& saver;
    WorldLog& log;
  };

  explicit Restorer(const Dependencies& uses) : uses_(uses) {}

  // These implement the two World::Restore functions, and World::Confirm.
  absl::Status RestoreCharacter(CharacterId id, const CharacterData& saved);
  absl::Status RestoreWorld(const WorldData& saved);
  void Confirm(uint64_t tick);

  // Replays a logged restore. A replay has different timeline ids (see WorldClock::timeline()), and so cannot tell
  // whether the restore was a rollback. `was_rollback` gives that from the log.
  absl::Status RestoreLoggedWorld(const WorldData& saved, bool was_rollback);

 private:
  // Returns whether the tick is recent enough to roll back to.
  bool CanRollBackTo(uint64_t tick) const;
  // Overwrites the whole world with `saved`, and logs the restore. RestoreWorld() and RestoreLoggedWorld() share it.
  absl::Status ReplaceWorld(const WorldData& saved, bool is_rollback);
  // Registers a restored character with the parts that track its programs, its parent and its ragdoll.
  void Reconnect(size_t index);

  Dependencies uses_;
};

}  // namespace posecast::world_internal
