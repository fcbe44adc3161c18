#include "posecast/ragdoll/island.h"

#include <algorithm>

#include "posecast/base/assert.h"

namespace posecast::ragdoll {
namespace {

constexpr int kSolverIterations = 8;

// Returns settings for small memory pools, since the default ones take megabytes. When they fill, Bullet uses the heap.
btDefaultCollisionConstructionInfo SmallPools() {
  btDefaultCollisionConstructionInfo pools;
  pools.m_defaultMaxPersistentManifoldPoolSize = 128;
  pools.m_defaultMaxCollisionAlgorithmPoolSize = 128;
  return pools;
}

}  // namespace

SharedSolver::SharedSolver() : configuration(SmallPools()) {}

Island::Island(SharedSolver& shared_solver)
    : dispatcher_(&shared_solver.configuration),
      world_(&dispatcher_, &broadphase_, &shared_solver.solver, &shared_solver.configuration) {
  world_.setGravity({0, -kGravity, 0});
  world_.setForceUpdateAllAabbs(false);
  world_.getSolverInfo().m_numIterations = kSolverIterations;
  broadphase_.getOverlappingPairCache()->setOverlapFilterCallback(this);
}

// The bodies and joints may go on to another island, so they must be left with no reference to this one.
Island::~Island() {
  SetNearbyShapes({});
  while (world_.getNumConstraints() > 0) world_.removeConstraint(world_.getConstraint(0));
}

// The mask limits the continuous collision sweeps, which keep a fast body out of walls, to static shapes. Those sweeps
// would treat the ragdoll's other bodies as standing still.
void Island::Add(btRigidBody& body, int number, const Bodies& collides_with) {
  POSECAST_ASSERT(number < static_cast<int>(kMaxBodies));
  body.setUserIndex(static_cast<int>(collides_.size()));
  body.setUserIndex2(body.getUserIndex() - number);
  collides_.push_back(collides_with);
  world_.addRigidBody(&body, btBroadphaseProxy::DefaultFilter, btBroadphaseProxy::StaticFilter);
}

bool Island::needBroadphaseCollision(btBroadphaseProxy* a, btBroadphaseProxy* b) const {
  // A body's user index is its number in the island, and a static shape's is negative. A body's second user index is
  // the number of its ragdoll's first body.
  const auto& one = *static_cast<const btCollisionObject*>(a->m_clientObject);
  const auto& other = *static_cast<const btCollisionObject*>(b->m_clientObject);
  const int earlier = std::min(one.getUserIndex(), other.getUserIndex());
  const int later = std::max(one.getUserIndex(), other.getUserIndex());
  if (earlier < 0) return later >= 0;
  return one.getUserIndex2() != other.getUserIndex2() || collides_[later][earlier - one.getUserIndex2()];
}

bool Island::SetNearbyShapes(const StaticShapes& shapes) {
  const size_t removed = std::erase_if(nearby_shapes_, [&](const NearbyShape& nearby) {
    if (std::ranges::find(shapes, nearby.static_shape) != shapes.end()) return false;
    world_.removeCollisionObject(nearby.object.get());
    return true;
  });
  const size_t stayed = nearby_shapes_.size();
  for (const std::shared_ptr<const StaticShape>& static_shape : shapes) {
    if (std::ranges::find(nearby_shapes_, static_shape, &NearbyShape::static_shape) != nearby_shapes_.end()) continue;
    btCollisionObject& object =
        *nearby_shapes_.emplace_back(NearbyShape{static_shape, std::make_unique<btCollisionObject>()}).object;
    object.setCollisionShape(static_shape->shape.get());
    object.setWorldTransform(static_shape->transform);
    object.setFriction(1);
    object.setActivationState(ISLAND_SLEEPING);
    world_.addCollisionObject(&object, btBroadphaseProxy::StaticFilter, btBroadphaseProxy::DefaultFilter);
  }
  return removed > 0 || nearby_shapes_.size() > stayed;
}

}  // namespace posecast::ragdoll
