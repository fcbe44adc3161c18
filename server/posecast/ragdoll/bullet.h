// Conversions between Posecast's types and Bullet's.
#pragma once

#include <btBulletDynamicsCommon.h>

#include <algorithm>
#include <memory>

#include "posecast/pose/transform.h"

namespace posecast::ragdoll {

static_assert(std::is_same_v<btScalar, double>, "a ragdoll far from the origin needs Bullet's double-precision build");

inline btVector3 ToBullet(const glm::dvec3& vector) { return {vector.x, vector.y, vector.z}; }

inline btTransform ToBullet(const Placement& placement) {
  const glm::dquat& q = placement.rotation;
  return btTransform(btQuaternion(q.x, q.y, q.z, q.w), ToBullet(placement.position));
}

inline glm::dvec3 FromBullet(const btVector3& vector) { return {vector.x(), vector.y(), vector.z()}; }

inline Placement FromBullet(const btTransform& transform) {
  const btQuaternion q = transform.getRotation();
  return {FromBullet(transform.getOrigin()), {q.w(), q.x(), q.y(), q.z()}};
}

// Returns the cheapest Bullet shape for a box with rounded edges. That is a capsule if the box has no width or depth.
inline std::unique_ptr<btConvexShape> MakeShape(const glm::dvec3& half_extents, double radius) {
  if (half_extents.x == 0 && half_extents.z == 0) return std::make_unique<btCapsuleShape>(radius, 2 * half_extents.y);
  // Bullet rounds a box by its collision margin, which must not be 0.
  const glm::dvec3 outer = glm::max(half_extents + radius, 1e-3);
  auto box = std::make_unique<btBoxShape>(ToBullet(outer));
  box->setMargin(std::max(radius, std::min({outer.x / 10, outer.y / 10, outer.z / 10, 0.01})));
  return box;
}

}  // namespace posecast::ragdoll
