#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "posecast/world/world.h"

namespace posecast {

// Tracks whom each character follows and roughly where it stands, and says what each tick has changed. Undoing those
// changes tells whom a viewer was allowed to see on an earlier tick.
class Whereabouts {
 public:
  // A tracked position is this near the true one, in metres.
  static constexpr double kPrecision = 0.5;

  struct Link {
    CharacterId parent;
    CharacterId follower;

    auto operator<=>(const Link&) const = default;
  };
  using Position = std::pair<CharacterId, glm::dvec3>;

  // How things were before one tick, for the characters that changed on it.
  struct Changes {
    struct Leaver {
      CharacterId id;
      CharacterId parent;
      glm::dvec3 position;
    };

    std::vector<Link> links;  // A parent of 0 means that the character followed nobody.
    bool has_positions = false;
    std::vector<Position> positions;
    std::vector<Leaver> leavers;  // Without positions, only those that were followers.
  };

  // Starts to track the world as it is now, unless that has begun already.
  void Start(const World& world, bool with_positions);
  void StopPositions() { positions_.reset(); }
  void Stop() { *this = {}; }
  // Call this after each tick.
  Changes Update(const World& world);

  // Returns the characters that followed this one directly, on the last tick.
  std::span<const Link> FollowersOf(CharacterId parent) const;
  // Returns null if the character is not there, or positions are not being tracked.
  const glm::dvec3* PositionOf(CharacterId id) const;

 private:
  void ReadLinks(const World& world, Changes& changes);
  void ReadPositions(const World& world, std::vector<Position>& tracked, Changes& changes);

  bool is_started_ = false;
  std::vector<Link> by_follower_;
  std::vector<Link> by_parent_;
  std::optional<std::vector<Position>> positions_;  // By id.
  std::vector<Position> next_positions_;
};

}  // namespace posecast
