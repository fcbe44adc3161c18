// The named obstacles and the ground that a world's ragdolls collide with. Obstacles can also block hits.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/wire/obstacle.h"

namespace posecast {
class Physics;
}

namespace posecast::world_internal {

class WorldLog;

// Obstacles by name. Each is immutable, so that saves can share it with their world.
using ObstacleMap = std::map<std::string, std::shared_ptr<const Obstacle>>;

// Checks an obstacle's placement, sizes and triangles, and returns it with its rotation normalized.
absl::StatusOr<std::shared_ptr<const Obstacle>> CheckObstacle(Obstacle obstacle);

// Holds a world's obstacles, and keeps the Physics in sync with them. A world without physics still holds and saves
// them. It runs on the world's thread.
class Obstacles {
 public:
  // `ground` is the height of the ground plane, if there is one. `physics` may be null.
  Obstacles(std::optional<double> ground, Physics* physics, WorldLog& log);

  const ObstacleMap& all() const { return obstacles_; }
  // Returns a number that rises with each change.
  uint64_t version() const { return version_; }

  // Implements World::SetObstacles.
  absl::Status Change(std::span<const Obstacle> set, std::span<const std::string> remove);
  // Replaces all obstacles with those of a saved world.
  void Restore(const ObstacleMap& saved);

 private:
  Physics* physics_;
  WorldLog& log_;
  ObstacleMap obstacles_;
  uint64_t version_ = 0;
};

}  // namespace posecast::world_internal
