// What a tick tells the game server.

#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

#include "posecast/wire/hit.h"

namespace posecast {

// One tick's, in the frame that the character started from.
struct RootMotion {
  glm::dvec3 translation{0.0};
  double turn = 0;  // Radians about +Y.
};

struct Movement {
  CharacterId character = 0;
  uint64_t game_id = 0;
  RootMotion root_motion;  // Whether or not it was applied.
  Placement placement;
};

// A machine that has started has no `from`, and one that has stopped no `to`.
struct StateChange {
  CharacterId character = 0;
  std::string machine;
  std::string from;
  std::string to;

  bool operator==(const StateChange&) const = default;
};

struct Strike {
  CharacterId attacker = 0;
  std::string weapon;
  double fraction = 0;  // Of the tick.
  Hit hit;              // Its distance is along the blade.
};

// Of commands that were scheduled for this tick, none of which has applied; or of a weapon that could not be swept.
struct Failure {
  CharacterId character = 0;
  absl::Status status;
};

// Each list is by character.
struct TickReport {
  uint64_t tick = 0;
  std::vector<Movement> movements;  // Everyone's.
  std::vector<Event> events;
  std::vector<StateChange> state_changes;  // Since the last report.
  std::vector<Strike> strikes;
  std::vector<Failure> failures;
  std::vector<Event> retracted;           // Point events that this tick gave before a rollback, and no longer does.
  std::vector<Strike> retracted_strikes;  // Likewise, of all the ticks that have run again. The last of those has them.
};

}  // namespace posecast
