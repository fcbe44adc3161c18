// Routes each command to whatever handles it. A *world command* is one that the world handles instead of the
// character's graph, such as SetGroups or Follow. Each has one handler in world_commands.cc, which says how to add one.
#pragma once

#include <cstddef>

#include <absl/status/status.h>

#include "posecast/wire/command.h"

namespace posecast::world_internal {

class CharacterTable;
class CommandTransaction;
class Followers;
class Ragdolls;
class Weapons;

// Checks world commands when they are sent, and applies them when their tick begins. It runs on the world's thread.
class WorldCommands {
 public:
  WorldCommands(CharacterTable& characters, Followers& followers, Ragdolls& ragdolls, Weapons& weapons)
      : characters_(characters), followers_(followers), ragdolls_(ragdolls), weapons_(weapons) {}

  // Checks a command of any kind for the character at `index`, and adds its effects to the transaction.
  absl::Status Dispatch(size_t index, const Command& command, CommandTransaction& transaction);

  // Applies the character's waiting world commands, in order. A tick calls this before the graphs advance. If the
  // character is about to change its skeleton, a command that needs its pose is deferred, along with all later
  // commands. The tick calls this again for them after the graphs have advanced.
  void ApplyWaiting(size_t index);

 private:
  CharacterTable& characters_;
  Followers& followers_;
  Ragdolls& ragdolls_;
  Weapons& weapons_;
};

}  // namespace posecast::world_internal
