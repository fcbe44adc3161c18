// Finds the obstacle that blocks a line, for the hit queries and weapons that ask for that.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "posecast/world/bodies/obstacles.h"
#include "posecast/world/hits/box_tree.h"

namespace posecast::world_internal {

// Where a line meets an obstacle.
struct Blockage {
  const Obstacle* obstacle;
  glm::dvec3 point;
};

// A search tree over a world's obstacles, as they are now. It is built on the first search after they change, and the
// tree of a mesh's triangles on the first search that comes near that mesh. It is for the world's thread.
class ObstacleIndex {
 public:
  explicit ObstacleIndex(const Obstacles& obstacles) : obstacles_(obstacles) {}

  // Returns the first obstacle on the line from one point to another. A line may start or end on an obstacle's surface
  // without being blocked by it.
  std::optional<Blockage> FindBetween(const glm::dvec3& from, const glm::dvec3& to) const;

 private:
  // What is kept of one obstacle from one rebuild to the next.
  struct Entry {
    BoxTree::Sphere bounds;
    std::optional<BoxTree> triangles;  // In the obstacle's own space.
  };

  void Rebuild() const;
  // Returns the distance along `beam` at which it first meets the obstacle, or nothing.
  static std::optional<double> Cast(const Obstacle& obstacle, Entry& entry, const Beam& beam);

  const Obstacles& obstacles_;
  mutable uint64_t version_ = 0;  // The version of `obstacles_` that the rest is for.
  mutable std::map<std::shared_ptr<const Obstacle>, Entry> entries_;
  mutable std::vector<std::pair<const Obstacle*, Entry*>> items_;  // The items of `tree_`.
  mutable BoxTree tree_;
};

}  // namespace posecast::world_internal
