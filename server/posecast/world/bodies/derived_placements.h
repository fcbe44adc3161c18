// The placements that a tick works out from poses and physics, instead of from commands.
#pragma once

#include <span>
#include <vector>

#include "posecast/wire/command.h"

namespace posecast::world_internal {

class CharacterTable;

// Moves ragdolls and followers, and remembers the moves for the log. Neither the pose kernels nor the physics are
// bit-identical across machines, so these moves are logged like commands, and a replay repeats the logged ones. It runs
// on the world's thread.
class DerivedPlacements {
 public:
  explicit DerivedPlacements(CharacterTable& characters) : characters_(characters) {}

  // Forgets the previous tick's moves. `logged` has the moves that a log gives for this tick, sorted by character, and
  // must stay valid until the tick's last Move().
  void BeginTick(std::span<const Correction> logged) {
    logged_ = logged;
    moves_.clear();
  }
  // Moves the character at `index` to `computed`, or to its logged placement if the log has one. A placement that is
  // out of range is ignored.
  void Move(size_t index, const Place& computed);
  // Sorts this tick's moves by character id, and returns them for the log.
  const std::vector<Correction>& SortedByCharacter();

 private:
  CharacterTable& characters_;
  std::span<const Correction> logged_;
  std::vector<Correction> moves_;
};

}  // namespace posecast::world_internal
