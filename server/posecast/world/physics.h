#pragma once

#include <optional>
#include <vector>

#include "posecast/rig/rig.h"
#include "posecast/wire/event.h"
#include "posecast/wire/obstacle.h"
#include "posecast/world/threads.h"

namespace posecast {

// A character's local pose, and where it stands.
struct Stance {
  Placement placement;
  std::vector<Transform> pose;
};

// One world's ragdolls, and what they collide with. All that it is given has been checked.
class Physics {
 public:
  virtual ~Physics() = default;

  // The height of a plane, or none.
  virtual void SetGround(std::optional<double> height) = 0;
  // It replaces the one of its name.
  virtual void SetObstacle(const Obstacle& obstacle) = 0;
  virtual void RemoveObstacle(const std::string& name) = 0;

  // The character has no ragdoll. It starts as `now`, moving as it has since `before`, which was `seconds` earlier. The
  // rig has bodies, and outlives it.
  virtual void Add(CharacterId id, const Rig& rig, const Stance& before, const Stance& now, double seconds) = 0;
  // It may have none.
  virtual void Remove(CharacterId id) = 0;
  // At the body nearest to the point, or without one at the root body. It wakes.
  virtual void Push(CharacterId id, const glm::dvec3& impulse, const std::optional<glm::dvec3>& point) = 0;

  // As its character is teleported.
  virtual void Carry(CharacterId id, const Placement& from, const Placement& to) = 0;

  virtual void Step(double seconds, const Threads& threads) = 0;

  virtual bool IsAsleep(CharacterId id) const = 0;
  // The ground under its root body: that body's x and z, at the height of the ragdoll's lowest point.
  virtual glm::dvec3 Footing(CharacterId id) const = 0;
  // The local pose that puts every body where it is, for a character with that placement. Joints without a body keep
  // the local transforms that they had when it was added.
  virtual std::vector<Transform> Pose(CharacterId id, const Placement& placement) const = 0;
};

}  // namespace posecast
