// Records how characters have moved and been attached, for checking the ticks that a subscriber has missed.
#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "posecast/world/world_view.h"

namespace posecast {

// Tracks each character's parent and approximate position, and reports each tick's changes as an undo record.
// VisibilityFilter applies those records to find out whom a viewer was allowed to see on an earlier tick.
class LocationTracker {
 public:
  // A tracked position is within this many metres of the true one.
  static constexpr double kPrecision = 0.5;

  // The attachment of a follower to its parent.
  struct Link {
    CharacterId parent;
    CharacterId follower;

    auto operator<=>(const Link&) const = default;
  };
  using Position = std::pair<CharacterId, glm::dvec3>;

  // The undo record of one tick: the previous parents and positions of the characters that changed on it.
  struct Changes {
    // A character that the tick removed, with its last parent and position.
    struct Leaver {
      CharacterId id;
      CharacterId parent;
      glm::dvec3 position;
    };

    std::vector<Link> links;     // A parent of 0 means that the character followed nobody.
    bool has_positions = false;  // Whether positions were being tracked.
    std::vector<Position> positions;
    std::vector<Leaver> leavers;  // Without positions, this has only those that were followers.
  };

  // Starts tracking parents, and also positions if `with_positions`. Whatever is being tracked already is unaffected.
  void Start(const WorldView& world, bool with_positions);
  void StopPositions() { positions_.reset(); }
  void Stop() { *this = {}; }
  // Reads the world after a tick, and returns what that tick has changed.
  Changes Update(const WorldView& world);

  // Returns the links to the direct followers of `parent`, as of the last tick.
  std::span<const Link> FollowersOf(CharacterId parent) const;
  // Returns the tracked position of character `id`, or null if it does not exist or positions are not being tracked.
  const glm::dvec3* PositionOf(CharacterId id) const;

 private:
  // Updates the tracked links from `world`, and adds the old value of each changed link to `changes`.
  void ReadLinks(const WorldView& world, Changes& changes);
  // Updates `tracked` from `world`. Adds to `changes` the old position of each character that has moved by more than
  // kPrecision, or has been removed.
  void ReadPositions(const WorldView& world, std::vector<Position>& tracked, Changes& changes);

  bool is_started_ = false;
  std::vector<Link> by_follower_;                   // All links, sorted by follower.
  std::vector<Link> by_parent_;                     // The same links, sorted by parent.
  std::optional<std::vector<Position>> positions_;  // Sorted by id, and absent while positions are not tracked.
  std::vector<Position> next_positions_;            // Scratch memory for ReadPositions.
};

}  // namespace posecast
