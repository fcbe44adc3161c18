// Questions about where characters are, or were. All points are in the world.

#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "posecast/pose/transform.h"
#include "posecast/wire/event.h"

namespace posecast {

// What is shown: the mix of two ticks, which are the same if nothing is mixed. Past 1, it is extrapolated.
struct Moment {
  double tick() const { return static_cast<double>(from_tick) + fraction * static_cast<double>(to_tick - from_tick); }

  uint64_t from_tick = 0;
  uint64_t to_tick = 0;
  double fraction = 0;
};

// Before the last tick.
struct SecondsAgo {
  double seconds = 0;
};

using When = std::variant<SecondsAgo, Moment>;

struct HitFilter {
  std::vector<CharacterId> ignore;         // Not these, nor whatever follows them.
  uint32_t groups = UINT32_MAX;            // Only characters that have one of these bits.
  std::vector<std::string> hitbox_groups;  // If there are any, only hitboxes of these. Each must be in some rig.
};

// With a radius, a sphere's sweep. One that starts in a hitbox hits it at once.
struct Ray {
  glm::dvec3 origin{0.0};
  glm::dvec3 direction{0, 0, 1};
  double length = 1000;
  double radius = 0;
  bool pierces = false;  // Finds each character in its way, and not only the first.
};

// Finds every hitbox that touches a sphere, or with an `end`, a capsule.
struct Overlap {
  glm::dvec3 centre{0.0};
  double radius = 0;
  std::optional<glm::dvec3> end;
};

struct HitQuery {
  std::variant<Ray, Overlap> shape;
  When when;
  HitFilter filter;
};

struct Hit {
  CharacterId character = 0;
  uint64_t game_id = 0;
  std::string joint;
  std::string hitbox;
  std::string group;
  glm::dvec3 point{0.0};   // On the hitbox,
  glm::dvec3 normal{0.0};  // and out of it.
  double distance = 0;     // Along a ray; or from an overlap's centre or axis, and below 0 inside.
  CharacterId parent = 0;  // The character that it follows, or 0.
  uint64_t parent_game_id = 0;
};

struct LocateQuery {
  CharacterId character = 0;
  When when;
  std::vector<std::string> joints;
  std::vector<std::string> sockets;
  bool hitboxes = false;  // All of them.
};

// In the order that they were asked for, and hitboxes in that of the rig.
struct Location {
  Placement placement;
  std::vector<Placement> joints;
  std::vector<Placement> sockets;
  std::vector<Placement> hitboxes;
};

}  // namespace posecast
