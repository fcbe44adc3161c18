// Queries about where characters are, or were. All points are in world space.

#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "posecast/pose/transform.h"
#include "posecast/wire/event.h"

namespace posecast {

// The time that a client shows, as an interpolation between two ticks. The ticks are equal if nothing is interpolated.
// With a fraction past 1, the client is extrapolating.
struct Moment {
  // Returns the moment as a tick with a fraction.
  double tick() const { return static_cast<double>(from_tick) + fraction * static_cast<double>(to_tick - from_tick); }

  uint64_t from_tick = 0;
  uint64_t to_tick = 0;
  double fraction = 0;
};

// A time, given in seconds before the world's last tick.
struct SecondsAgo {
  double seconds = 0;
};

// The time that a query is about. By default it is the last tick.
using When = std::variant<SecondsAgo, Moment>;

// Chooses the characters and hitboxes that a query or a weapon can hit.
struct HitFilter {
  std::vector<CharacterId> ignore;         // These characters and their followers are never hit.
  uint32_t groups = UINT32_MAX;            // A character is hit only if its SetGroups mask shares a bit with this.
  std::vector<std::string> hitbox_groups;  // If not empty, only these groups are hit. Each must exist in some rig.
  bool blocked_by_obstacles = false;       // Nothing behind one of the world's obstacles is hit.
  std::vector<std::string> skip_windows;   // A character that has one of these windows open is not hit.
};

// A ray, or with a radius, the sweep of a sphere. One that starts in a hitbox hits it at once.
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

// Asks which hitboxes a shape touches at a time.
struct HitQuery {
  std::variant<Ray, Overlap> shape;
  When when;
  HitFilter filter;
};

// A hitbox that a query or a weapon touched.
struct Hit {
  CharacterId character = 0;
  uint64_t game_id = 0;
  std::string joint;
  std::string hitbox;
  std::string group;       // The hitbox's group.
  glm::dvec3 point{0.0};   // The point of contact, on the hitbox's surface.
  glm::dvec3 normal{0.0};  // The direction out of the hitbox at that point.
  // The distance along a ray. For an overlap, it is the distance from the centre or axis, and is below 0 inside.
  double distance = 0;
  CharacterId parent = 0;  // The parent of `character` if that is a follower, and otherwise 0.
  uint64_t parent_game_id = 0;
  std::vector<std::string> windows;  // The names of the windows that the character had open then, sorted.
  std::vector<ActiveState> states;   // The states that its machines were in then.
};

// Says why a query hit what it did, or why it missed.
struct HitExplanation {
  enum class Reason : uint8_t {
    kHit = 1,
    kMissed,       // The shape touched no hitbox. `hit` is the nearest that the filter allows, and `gap` is how far.
    kNobody,       // The filter allows no hitbox near the shape.
    kIgnored,      // The filter's `ignore` has the character, or the one that carries it.
    kGroups,       // The character has none of the filter's `groups`.
    kHitboxGroup,  // The hitbox is in none of the filter's `hitbox_groups`.
    kWindow,       // The character had a window open that is in `skip_windows`. `name` is the window's.
    kObstacle,     // An obstacle was in the way. `name` is the obstacle's, and `point` is where it was met.
    kProp,         // The character is a prop that another was carrying.
  };

  Reason reason = Reason::kNobody;
  std::string text;        // The whole explanation, as a sentence for a log.
  std::optional<Hit> hit;  // The hit that was made or prevented, or for a miss the nearest point of the nearest hitbox.
  double gap = 0;          // The metres by which the shape missed.
  std::string name;
  glm::dvec3 point{0.0};  // For a miss, the point of the shape's axis that came nearest.
};

// The answer to a query that asked for an explanation.
struct ExplainedHits {
  std::vector<Hit> hits;
  HitExplanation explanation;
};

// Asks where a character and its parts were at a time.
struct LocateQuery {
  CharacterId character = 0;
  When when;
  std::vector<std::string> joints;
  std::vector<std::string> sockets;
  bool hitboxes = false;  // Asks for all of the character's hitboxes too.
};

// The answer to a LocateQuery. Joints and sockets are in the query's order, and hitboxes in the rig's.
struct Location {
  Placement placement;
  std::vector<Placement> joints;
  std::vector<Placement> sockets;
  std::vector<Placement> hitboxes;
};

}  // namespace posecast
