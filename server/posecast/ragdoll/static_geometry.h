// The ground and the obstacles that ragdolls collide with, as Bullet shapes.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "posecast/ragdoll/bullet.h"
#include "posecast/wire/obstacle.h"

namespace posecast::ragdoll {

// A collision shape that never moves: the ground, or one obstacle.
struct StaticShape {
  btTransform transform;
  std::unique_ptr<btTriangleMesh> triangles;  // The mesh that `shape` points into, or null.
  std::unique_ptr<btCollisionShape> shape;
};

using StaticShapes = std::vector<std::shared_ptr<const StaticShape>>;

// Holds a world's static shapes, and finds those in a region. A ragdoll shares the ownership of the shapes near it, so
// they may be replaced between any two steps. During a step, several threads may call the const functions.
class StaticGeometry {
 public:
  // Puts a horizontal ground plane at `height`, or removes the ground if `height` is empty.
  void SetGround(std::optional<double> height);
  // Adds an obstacle, which replaces any with the same name.
  void Set(const Obstacle& obstacle);
  // Removes the obstacle called `name`, if there is one.
  void Remove(const std::string& name);

  // Returns a number that rises with each change.
  uint64_t version() const { return version_; }
  // Returns the ground, and the obstacles whose bounds overlap the axis-aligned box from `least` to `most`.
  StaticShapes Within(const btVector3& least, const btVector3& most) const;

 private:
  // An obstacle, and its leaf in the tree.
  struct Entry {
    std::shared_ptr<const StaticShape> static_shape;
    btDbvtNode* leaf = nullptr;
  };

  std::shared_ptr<const StaticShape> ground_;
  std::map<std::string, Entry> obstacles_;
  btDbvt tree_;  // A bounding volume hierarchy of the obstacles. Each leaf's data points to its Entry.
  uint64_t version_ = 0;
};

}  // namespace posecast::ragdoll
