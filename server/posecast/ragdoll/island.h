// The small Bullet world in which one ragdoll is simulated.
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

// A Bullet world that holds one ragdoll's bodies and the static shapes near them. Ragdolls never collide with each
// other, so each stays in cache for all its sub-steps, and costs nothing while it sleeps.
class Island : private btOverlapFilterCallback {
 public:
  // A set of the island's bodies, which are numbered in the order in which they were added.
  using Bodies = std::bitset<kMaxBodies>;

  explicit Island(SharedSolver& shared_solver);
  ~Island() override;

  // Adds a body, which must outlive the island. `collides_with` says which earlier bodies it collides with.
  void Add(btRigidBody& body, const Bodies& collides_with);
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
  std::vector<Bodies> collides_;  // For each body, the earlier bodies that it collides with.
};

}  // namespace posecast::ragdoll
