// The placements that a tick works out from poses and physics, instead of from commands.
#pragma once

#include <span>
#include <vector>

#include "posecast/wire/command.h"

namespace posecast::world_internal {

class CharacterTable;

// Moves ragdolls and followers, and remembers the moves for the log. Neither the pose kernels nor the physics give the
// same bits on every machine, so these moves are logged like commands, and a replay repeats the logged ones. It runs on
// the world's thread.
class DerivedPlacements {
 public:
  explicit DerivedPlacements(CharacterTable& characters) : characters_(characters) {}

  // Forgets the previous tick's moves. `logged` has the moves that a log gives for this tick, sorted by character, and
  // must stay valid until the tick's last Move().
  void BeginTick(std::span<const Correction> logged) {
    logged_ = logged;
    moves_.clear();
  }
  // Moves the character as `computed` says, or as the log does if it names the character. A placement that is out of
  // range is ignored.
  void Move(size_t index, const Place& computed);
  // Returns this tick's moves.
  const std::vector<Correction>& SortedByCharacter();

 private:
  CharacterTable& characters_;
  std::span<const Correction> logged_;
  std::vector<Correction> moves_;
};

}  // namespace posecast::world_internal
