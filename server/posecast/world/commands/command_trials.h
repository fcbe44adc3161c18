// Dry-runs commands on a copy of their character, so that a command which would fail on the next tick is refused at
// once.
#pragma once

#include <map>

#include <absl/status/status.h>

#include "posecast/graph/instance/command_trial.h"
#include "posecast/wire/event.h"

namespace posecast::world_internal {

class CharacterTable;
class WorldClock;

// Checks the commands whose outcome depends on a character's state, such as Play. Nothing changes that state before the
// next tick, so a trial now tells exactly what will happen then. For a character with many commands waiting, it caches
// the copy of the character, so that they are not all applied again for each new one. It runs on the world's thread.
class CommandTrials {
 public:
  CommandTrials(const WorldClock& clock, const CharacterTable& characters) : clock_(clock), characters_(characters) {}

  // Returns an error if any waiting graph command of a character would fail. `index` is the character's index in the
  // CharacterTable. The first `accepted` commands have already passed this check.
  absl::Status Check(size_t index, size_t accepted);

  // These drop the cached copy of one character, or of all. Call one when a character's state changes, or accepted
  // commands are removed from its queue.
  void Forget(CharacterId id) { trials_.erase(id); }
  void ForgetAll() { trials_.clear(); }

 private:
  const WorldClock& clock_;
  const CharacterTable& characters_;
  std::map<CharacterId, graph::CommandTrial> trials_;
};

}  // namespace posecast::world_internal
