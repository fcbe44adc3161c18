#pragma once

#include <bitset>
#include <memory>
#include <vector>

#include "posecast/ragdoll/scenery.h"
#include "posecast/rig/ragdoll_body.h"

namespace posecast::ragdoll {

inline constexpr double kGravity = 9.81;

// What islands share, and so use one at a time.
struct Workshop {
  Workshop();

  btDefaultCollisionConfiguration configuration;
  btSequentialImpulseConstraintSolver solver;
};

// A Bullet world of one doll's bodies and the fixtures near them. Dolls never meet, so that each stays in cache for all
// its sub-steps, and costs nothing asleep.
class Island : private btOverlapFilterCallback {
 public:
  using Bodies = std::bitset<kMaxBodies>;  // In the order in which they were added.

  explicit Island(Workshop& workshop);
  ~Island() override;

  // These must outlive it.
  void Add(btRigidBody& body, const Bodies& collides_with);
  void Add(btTypedConstraint& joint) { world_.addConstraint(&joint); }
  // Returns whether they differ from those that it had.
  bool Surround(const Fixtures& fixtures);

  void Step(double seconds) { world_.stepSimulation(seconds, 0); }

 private:
  struct Neighbour {
    std::shared_ptr<const Fixture> fixture;
    std::unique_ptr<btCollisionObject> object;
  };

  bool needBroadphaseCollision(btBroadphaseProxy* a, btBroadphaseProxy* b) const override;

  btCollisionDispatcher dispatcher_;
  btDbvtBroadphase broadphase_;
  btDiscreteDynamicsWorld world_;
  std::vector<Neighbour> neighbours_;
  std::vector<Bodies> collides_;  // Each with earlier ones.
};

}  // namespace posecast::ragdoll
