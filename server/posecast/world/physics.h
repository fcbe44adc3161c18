// The interface through which a world simulates ragdolls. ragdoll/physics.h implements it on Bullet, so that a world
// without ragdolls need not link a physics engine.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "posecast/rig/rig.h"
#include "posecast/wire/event.h"
#include "posecast/wire/obstacle.h"
#include "posecast/world/threads.h"

namespace posecast {

// A character's local pose, and its placement in the world.
struct PlacedPose {
  Placement placement;
  std::vector<Transform> pose;
  double scale = 1;  // The character's size, which `pose` already includes. A ragdoll's mass grows with its cube.
};

// Simulates one world's ragdolls, and holds what they collide with. The world checks all arguments first, and calls it
// only from the world's own thread. Each ragdoll is named by the id of its character.
class Physics {
 public:
  virtual ~Physics() = default;

  // Puts a horizontal ground plane at `height`, or removes the ground if `height` is empty.
  virtual void SetGround(std::optional<double> height) = 0;
  // Adds an obstacle, which replaces any of the same name.
  virtual void SetObstacle(const Obstacle& obstacle) = 0;
  virtual void RemoveObstacle(const std::string& name) = 0;

  // Makes a ragdoll for a character that has none. It starts in the pose `now`, with the velocities implied by the pose
  // `before`, which was `seconds` earlier. The rig must have bodies, and must outlive the ragdoll.
  virtual void Add(CharacterId id, const Rig& rig, const PlacedPose& before, const PlacedPose& now, double seconds) = 0;
  // Removes the character's ragdoll, if it has one.
  virtual void Remove(CharacterId id) = 0;
  // Says whether the ragdoll collides with the others that do. A new one does not.
  virtual void SetCollides(CharacterId id, bool collides) = 0;
  // Wakes the ragdoll, and applies `impulse` to the body nearest to `point`, or to the root body if `point` is empty.
  virtual void Push(CharacterId id, const glm::dvec3& impulse, const std::optional<glm::dvec3>& point) = 0;
  // Moves the ragdoll rigidly along with its character, which has been teleported from `from` to `to`.
  virtual void Carry(CharacterId id, const Placement& from, const Placement& to) = 0;

  // Advances all ragdolls by `seconds`.
  virtual void Step(double seconds, const Threads& threads) = 0;

  // Returns whether the ragdoll has come to rest, and so is not being simulated.
  virtual bool IsAsleep(CharacterId id) const = 0;
  // Returns the point under the ragdoll: the x and z of its root body, at the height of its lowest point.
  virtual glm::dvec3 Footing(CharacterId id) const = 0;
  // Returns the ragdoll's simulated pose, as the local pose of a character that stands at `placement`. Joints without a
  // body keep the local transforms that they had when the ragdoll was added.
  virtual std::vector<Transform> Pose(CharacterId id, const Placement& placement) const = 0;
};

}  // namespace posecast
