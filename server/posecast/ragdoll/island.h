// The small Bullet world in which one pile of ragdolls is simulated.
#pragma once

#include <bitset>
#include <memory>
#include <vector>

#include "posecast/ragdoll/static_geometry.h"
#include "posecast/rig/ragdoll_body.h"

namespace posecast::ragdoll {

inline constexpr double kGravity = 9.81;  // Metres per second squared.

// Bullet's constraint solver and collision configuration, which are large, so several Islands share them. Only one of
// those islands may be stepped at a time.
struct SharedSolver {
  SharedSolver();

  btDefaultCollisionConfiguration configuration;
  btSequentialImpulseConstraintSolver solver;
};

// A Bullet world that holds the bodies of one ragdoll, or of a few that may collide, and the static shapes near them.
// It is small, so it stays in cache for all its sub-steps, and costs nothing while it sleeps.
class Island : private btOverlapFilterCallback {
 public:
  // A set of one ragdoll's bodies, which are numbered in the order in which they were added.
  using Bodies = std::bitset<kMaxBodies>;

  explicit Island(SharedSolver& shared_solver);
  ~Island() override;

  // Adds a body, which must outlive the island. `number` counts the bodies of its ragdoll from 0, and
  // `collides_with` says which earlier ones it collides with. It collides with all those of other ragdolls.
  void Add(btRigidBody& body, int number, const Bodies& collides_with);
  // Adds a joint, which must outlive the island.
  void Add(btTypedConstraint& joint) { world_.addConstraint(&joint); }
  // Replaces the static shapes in the island. Returns whether the set has changed.
  bool SetNearbyShapes(const StaticShapes& shapes);

  // Advances the simulation by one step of `seconds`.
  void Step(double seconds) { world_.stepSimulation(seconds, 0); }

 private:
  // A static shape, and the object that stands for it in this island.
  struct NearbyShape {
    std::shared_ptr<const StaticShape> static_shape;
    std::unique_ptr<btCollisionObject> object;
  };

  // Bullet calls this to ask whether two objects may collide.
  bool needBroadphaseCollision(btBroadphaseProxy* a, btBroadphaseProxy* b) const override;

  btCollisionDispatcher dispatcher_;
  btDbvtBroadphase broadphase_;
  btDiscreteDynamicsWorld world_;
  std::vector<NearbyShape> nearby_shapes_;
  std::vector<Bodies> collides_;  // For each body, the earlier bodies of its ragdoll that it collides with.
};

}  // namespace posecast::ragdoll
