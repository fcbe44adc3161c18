#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "posecast/ragdoll/bullet.h"
#include "posecast/wire/obstacle.h"

namespace posecast::ragdoll {

// Something that never moves.
struct Fixture {
  btTransform transform;
  std::unique_ptr<btTriangleMesh> triangles;
  std::unique_ptr<btCollisionShape> shape;
};

using Fixtures = std::vector<std::shared_ptr<const Fixture>>;

// A world's ground and obstacles. A doll holds on to those near it, so they may be replaced at any time.
class Scenery {
 public:
  void SetGround(std::optional<double> height);
  void Set(const Obstacle& obstacle);
  void Remove(const std::string& name);

  // Grows with each change.
  uint64_t version() const { return version_; }
  Fixtures Within(const btVector3& least, const btVector3& most) const;

 private:
  struct Entry {
    std::shared_ptr<const Fixture> fixture;
    btDbvtNode* leaf = nullptr;
  };

  std::shared_ptr<const Fixture> ground_;
  std::map<std::string, Entry> obstacles_;
  btDbvt tree_;  // Its leaves point to entries.
  uint64_t version_ = 0;
};

}  // namespace posecast::ragdoll
