// What a tick tells the game server.

#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

#include "posecast/wire/hit.h"

namespace posecast {

// How one tick's animation moves a character, in the character's own space as of the start of the tick.
struct RootMotion {
  glm::dvec3 translation{0.0};
  double turn = 0;  // The turn about +Y, in radians.
};

// Where a character is after a tick, and how its animation moved it.
struct Movement {
  CharacterId character = 0;
  uint64_t game_id = 0;
  RootMotion root_motion;  // It is reported whether or not it was applied.
  Placement placement;
};

// A machine's move from one state to another. One that has started has no `from`, and one that has stopped no `to`.
struct StateChange {
  CharacterId character = 0;
  std::string machine;
  std::string from;
  std::string to;

  bool operator==(const StateChange&) const = default;
};

// A weapon's hit on a victim.
struct Strike {
  CharacterId attacker = 0;
  std::string weapon;
  double fraction = 0;  // When the blade struck, from 0 at the tick before to 1 at this one.
  Hit hit;              // The hit's distance is measured along the blade.
};

// Says why an entry of commands that was scheduled for this tick did not apply, or why a weapon could not be swept.
struct Failure {
  CharacterId character = 0;
  absl::Status status;
};

// All that happened in one tick. Each list is in order of character.
struct TickReport {
  uint64_t tick = 0;
  std::vector<Movement> movements;  // There is one for every character.
  std::vector<Event> events;
  std::vector<StateChange> state_changes;  // These are the changes since the last report.
  std::vector<Strike> strikes;
  std::vector<Failure> failures;
  // The point events that this tick produced before a rollback, but not when it ran again.
  std::vector<Event> retracted;
  // The strikes that were reported before a rollback, but did not recur. The last resimulated tick reports them all.
  std::vector<Strike> retracted_strikes;
};

}  // namespace posecast
