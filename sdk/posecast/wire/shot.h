// What tools are told of a world's recent hit queries and sword swings, and how they control a replay.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/wire/hit.h"
#include "posecast/wire/obstacle.h"

namespace posecast {

// A hitbox as it was when a shot was tested against it: a box with rounded edges, in the world.
struct RewoundHitbox {
  std::string name;
  Placement placement;
  glm::dvec3 half_extents{0.0};
  double radius = 0;
};

// One hit query, or one tick of a weapon's swing, with all that it takes to draw it.
struct Shot {
  uint64_t number = 0;            // Counts the world's shots from 1.
  uint64_t tick = 0;              // The last tick that had ended.
  std::optional<HitQuery> query;  // The query. A swing has none, and has the next three members instead.
  CharacterId attacker = 0;
  std::string weapon;
  std::vector<glm::dvec3> blade;  // The two ends of the blade, at each of a few times through the tick.
  std::vector<Hit> hits;
  HitExplanation explanation;
  std::vector<RewoundHitbox> hitboxes;  // Those of the character that the explanation is about.
};

// The answer to ListShots.
struct RecentShots {
  std::vector<Shot> shots;          // Oldest first.
  std::vector<Obstacle> obstacles;  // The world's obstacles, if they were asked for.
};

// Controls a replay that is being served. Each member that is set applies, in this order.
struct ReplayControl {
  std::optional<bool> pause;
  std::optional<double> speed;   // How many times as fast as real time it plays.
  std::optional<uint64_t> seek;  // The tick to go to.
  int64_t step = 0;              // The ticks to go on by, or back by if this is negative. A step also pauses.
};

// Where a served replay is.
struct ReplayState {
  uint64_t tick = 0;
  uint64_t first_tick = 0;
  uint64_t last_tick = 0;
  bool is_paused = false;
  double speed = 1;
};

// A function that applies a ReplayControl, and returns where the replay then is.
using ReplayHandler = std::function<absl::StatusOr<ReplayState>(const ReplayControl& control)>;

}  // namespace posecast
