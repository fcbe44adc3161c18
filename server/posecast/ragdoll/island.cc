#include "posecast/ragdoll/island.h"

#include <algorithm>

namespace posecast::ragdoll {
namespace {

constexpr int kSolverRounds = 8;

// The default pools take megabytes. When these are full, Bullet uses the heap.
btDefaultCollisionConstructionInfo SmallPools() {
  btDefaultCollisionConstructionInfo pools;
  pools.m_defaultMaxPersistentManifoldPoolSize = 128;
  pools.m_defaultMaxCollisionAlgorithmPoolSize = 128;
  return pools;
}

}  // namespace

Workshop::Workshop() : configuration(SmallPools()) {}

Island::Island(Workshop& workshop)
    : dispatcher_(&workshop.configuration),
      world_(&dispatcher_, &broadphase_, &workshop.solver, &workshop.configuration) {
  world_.setGravity({0, -kGravity, 0});
  world_.setForceUpdateAllAabbs(false);
  world_.getSolverInfo().m_numIterations = kSolverRounds;
  broadphase_.getOverlappingPairCache()->setOverlapFilterCallback(this);
}

Island::~Island() { Surround({}); }

// The mask is for the sweeps that keep a fast body out of walls, which would take its fellows to be standing still.
void Island::Add(btRigidBody& body, const Bodies& collides_with) {
  body.setUserIndex(static_cast<int>(collides_.size()));
  collides_.push_back(collides_with);
  world_.addRigidBody(&body, btBroadphaseProxy::DefaultFilter, btBroadphaseProxy::StaticFilter);
}

bool Island::needBroadphaseCollision(btBroadphaseProxy* a, btBroadphaseProxy* b) const {
  const int first = static_cast<const btCollisionObject*>(a->m_clientObject)->getUserIndex();
  const int second = static_cast<const btCollisionObject*>(b->m_clientObject)->getUserIndex();
  return first >= 0 && second >= 0 ? collides_[std::max(first, second)][std::min(first, second)]
                                   : first >= 0 || second >= 0;
}

bool Island::Surround(const Fixtures& fixtures) {
  const size_t left = std::erase_if(neighbours_, [&](const Neighbour& neighbour) {
    if (std::ranges::find(fixtures, neighbour.fixture) != fixtures.end()) return false;
    world_.removeCollisionObject(neighbour.object.get());
    return true;
  });
  const size_t stayed = neighbours_.size();
  for (const std::shared_ptr<const Fixture>& fixture : fixtures) {
    if (std::ranges::find(neighbours_, fixture, &Neighbour::fixture) != neighbours_.end()) continue;
    btCollisionObject& object =
        *neighbours_.emplace_back(Neighbour{fixture, std::make_unique<btCollisionObject>()}).object;
    object.setCollisionShape(fixture->shape.get());
    object.setWorldTransform(fixture->transform);
    object.setFriction(1);
    object.setActivationState(ISLAND_SLEEPING);
    world_.addCollisionObject(&object, btBroadphaseProxy::StaticFilter, btBroadphaseProxy::DefaultFilter);
  }
  return left > 0 || neighbours_.size() > stayed;
}

}  // namespace posecast::ragdoll
