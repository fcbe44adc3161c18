#include "posecast/ragdoll/simulated_ragdoll.h"

#include <algorithm>
#include <utility>

#include <BulletCollision/NarrowPhaseCollision/btGjkEpa2.h>

#include "posecast/base/assert.h"

namespace posecast::ragdoll {
namespace {

constexpr double kTopSpeed = 100;  // Metres a second.
constexpr double kTopSpin = 40;    // Radians a second.
// The most extra speed that a push gives the struck body, relative to the other bodies, in metres a second.
constexpr double kMostPushSpeed = 8;
// The smallest radius of a body, in metres.
constexpr double kThinnest = 1e-3;
// A distance counts as near if it is below this fraction of the ragdoll's size.
constexpr double kNearShare = 0.1;
// The coefficient of friction of each body.
constexpr double kBodyFriction = 0.8;
// A joint's friction, as a fraction of the torque that its body's own weight would exert at the body's end.
constexpr double kJointFriction = 0.2;

// A ragdoll sleeps when its root body is slower than kStillSpeed, and no limb has moved by kStillShare of its size
// since the last check. The solver leaves a fallen body creeping, so the share grows for each second that the ragdoll
// has been awake, up to kMostStillShare.
constexpr double kStillShare = 0.005;
constexpr double kMostStillShare = 0.06;
constexpr double kStillSpeed = 0.5;

// Returns each joint's model-space matrix for the local pose `pose`.
std::vector<glm::mat4> ModelSpaceOf(const Skeleton& skeleton, std::span<const Transform> pose) {
  std::vector<glm::mat4> model(pose.size());
  ToModelSpace(skeleton, pose, model);
  return model;
}

// Returns `vector` with its length clamped to at most `length`.
btVector3 ClampLength(const btVector3& vector, double length) {
  return vector.length() > length ? vector * (length / vector.length()) : vector;
}

// Returns a uniform inertia, which uses the shape's largest moment for all three axes. With its true moments, a slender
// body would spin about its length faster than the solver can follow.
btVector3 InertiaOf(const btCollisionShape& shape, double mass) {
  btVector3 inertia;
  shape.calculateLocalInertia(mass, inertia);
  return btVector3(1, 1, 1) * inertia[inertia.maxAxis()];
}

}  // namespace

SimulatedRagdoll::Limb::Limb(std::unique_ptr<btConvexShape> form, double mass, const btTransform& transform)
    : shape(std::move(form)), body(mass, nullptr, shape.get(), InertiaOf(*shape, mass)), last_checked(transform) {
  body.setCenterOfMassTransform(transform);
  body.setFriction(kBodyFriction);
  body.setDamping(0.02, 0.8);
  body.setActivationState(DISABLE_DEACTIVATION);
}

SimulatedRagdoll::SimulatedRagdoll(const Rig& rig, const PlacedPose& before, const PlacedPose& now, double seconds)
    : rig_(rig), start_pose_(now.pose) {
  POSECAST_ASSERT(!rig.ragdoll.empty() && seconds > 0);
  POSECAST_ASSERT(std::cmp_equal(now.pose.size(), rig.skeleton().size()) && before.pose.size() == now.pose.size());
  const std::vector<glm::mat4> model = ModelSpaceOf(rig.skeleton(), now.pose);
  const std::vector<glm::mat4> earlier = ModelSpaceOf(rig.skeleton(), before.pose);
  for (const RagdollBody& body : rig.ragdoll) {
    AddLimb(body, body.mass * now.scale * now.scale * now.scale, model[body.shape.joint], now.placement);
    Limb& limb = limbs_.back();
    const btTransform from = ToBullet(InWorld(before.placement, earlier[body.shape.joint])) * limb.to_joint.inverse();
    btVector3 velocity;
    btVector3 spin;
    btTransformUtil::calculateVelocity(from, limb.last_checked, seconds, velocity, spin);
    limb.body.setLinearVelocity(ClampLength(velocity, kTopSpeed));
    limb.body.setAngularVelocity(ClampLength(spin, kTopSpin));
    mass_ += limb.body.getMass();
    size_ = std::max(size_, limb.reach + limb.last_checked.getOrigin().distance(limbs_[0].last_checked.getOrigin()));
  }
  AddCarriedJoints(model, now.placement);
  for (int body = 1; body < std::ssize(limbs_); ++body) AddConstraint(body);
  for (int body = 0; body < std::ssize(limbs_); ++body) limbs_[body].collides_with = CollisionMaskOf(body);
}

void SimulatedRagdoll::AddTo(Island& island) {
  for (LimitedJoint& joint : constraints_) island.Add(joint.constraint());
  for (int body = 0; body < std::ssize(limbs_); ++body) island.Add(limbs_[body].body, body, limbs_[body].collides_with);
}

void SimulatedRagdoll::AddLimb(const RagdollBody& body, double mass, const glm::mat4& joint,
                               const Placement& placement) {
  const glm::mat4 frame = joint * ToMatrix(body.shape.offset);
  const glm::dvec3 units = glm::abs(Decompose(frame).scale);
  const glm::dvec3 half_extents = units * glm::dvec3(body.shape.half_extents);
  const double radius = std::max(body.shape.radius * std::max(units.x, units.z), kThinnest);
  Limb& limb = limbs_.emplace_back(MakeShape(half_extents, radius), mass, ToBullet(InWorld(placement, frame)));
  limb.to_joint = limb.last_checked.inverseTimes(ToBullet(InWorld(placement, joint)));
  limb.reach = glm::length(half_extents) + radius;
  const double thickness = radius + std::min({half_extents.x, half_extents.y, half_extents.z});
  limb.body.setCcdMotionThreshold(thickness / 2);
  limb.body.setCcdSweptSphereRadius(thickness / 2);
}

void SimulatedRagdoll::AddCarriedJoints(std::span<const glm::mat4> model, const Placement& placement) {
  const Skeleton& skeleton = rig_.skeleton();
  const int root_joint = rig_.ragdoll.front().shape.joint;
  std::vector<bool> is_moved(skeleton.size());
  for (const RagdollBody& body : rig_.ragdoll) is_moved[body.shape.joint] = true;
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const int parent = skeleton[joint].parent;
    if (parent != kNoJoint && is_moved[parent]) is_moved[joint] = true;
    if (is_moved[joint]) continue;
    const btTransform in_world = ToBullet(InWorld(placement, model[joint]));
    const auto distance_to = [&](const Limb& limb) { return limb.joint().getOrigin().distance(in_world.getOrigin()); };
    size_t body = 0;
    if (skeleton.IsAbove(joint, root_joint)) {
      // A root joint on the ground marks where the character is, and goes on doing so.
      if (std::abs(model[joint][3].y) < kNearShare * size_ && distance_to(limbs_[0]) > kNearShare * size_) continue;
    } else {
      body = std::ranges::min_element(limbs_, {}, distance_to) - limbs_.begin();
    }
    carried_joints_.push_back({joint, body, limbs_[body].last_checked.inverseTimes(in_world)});
    is_moved[joint] = true;
  }
}

void SimulatedRagdoll::AddConstraint(int body) {
  const RagdollBody& own = rig_.ragdoll[body];
  Limb& parent = limbs_[own.parent];
  Limb& child = limbs_[body];
  const btTransform in_child = child.to_joint * ToBullet(Placement{.rotation = own.limits.in_child});
  btTransform in_parent = parent.to_joint * ToBullet(Placement{.rotation = own.limits.in_parent});
  in_parent.setOrigin(parent.last_checked.invXform(child.joint().getOrigin()));
  const double friction = kJointFriction * child.body.getMass() * kGravity * child.reach;
  constraints_.emplace_back(parent.body, child.body, in_parent, in_child, own.limits, friction);
}

// A body does not collide with its parent. Nor does it with a body that it starts inside, since the two would keep
// pushing each other apart.
Island::Bodies SimulatedRagdoll::CollisionMaskOf(int body) const {
  Island::Bodies others;
  const Limb& own = limbs_[body];
  for (int earlier = 0; earlier < body; ++earlier) {
    const Limb& other = limbs_[earlier];
    const btVector3 between = other.last_checked.getOrigin() - own.last_checked.getOrigin();
    btGjkEpaSolver2::sResults cores{};
    const auto overlaps = [&] {
      return !btGjkEpaSolver2::Distance(own.shape.get(), own.last_checked, other.shape.get(), other.last_checked,
                                        between, cores) ||
             cores.distance < own.shape->getMargin() + other.shape->getMargin() - size_ / 100;
    };
    others[earlier] =
        earlier != rig_.ragdoll[body].parent && (between.length() > own.reach + other.reach || !overlaps());
  }
  return others;
}

// A large impulse on a hand would tear the hand off before the solver had passed the impulse on. So the body that is
// struck takes only a part, and all the bodies share the rest.
void SimulatedRagdoll::Push(const glm::dvec3& impulse, const std::optional<glm::dvec3>& point) {
  const btVector3 at = point ? ToBullet(*point) : limbs_[0].body.getCenterOfMassPosition();
  Limb& struck = *std::ranges::min_element(
      limbs_, {}, [&](const Limb& limb) { return limb.body.getCenterOfMassPosition().distance(at); });
  const btVector3 direct_impulse = ClampLength(ToBullet(impulse), kMostPushSpeed * struck.body.getMass());
  struck.body.applyImpulse(direct_impulse, ClampLength(at - struck.body.getCenterOfMassPosition(), struck.reach));
  for (Limb& limb : limbs_) {
    limb.body.setLinearVelocity(
        ClampLength(limb.body.getLinearVelocity() + (ToBullet(impulse) - direct_impulse) / mass_, kTopSpeed));
    limb.body.setAngularVelocity(ClampLength(limb.body.getAngularVelocity(), kTopSpin));
  }
}

void SimulatedRagdoll::Carry(const Placement& from, const Placement& to) {
  const btTransform change = ToBullet(to) * ToBullet(from).inverse();
  for (Limb& limb : limbs_) {
    limb.body.setLinearVelocity(change.getBasis() * limb.body.getLinearVelocity());
    limb.body.setAngularVelocity(change.getBasis() * limb.body.getAngularVelocity());
    limb.body.setCenterOfMassTransform(change * limb.body.getWorldTransform());
  }
}

void SimulatedRagdoll::PrepareStep(double seconds) {
  for (LimitedJoint& constraint : constraints_) constraint.Prepare(seconds);
  for (Limb& limb : limbs_) limb.body.setLinearVelocity(ClampLength(limb.body.getLinearVelocity(), kTopSpeed));
}

btDbvtVolume SimulatedRagdoll::BoundMotion(double seconds) const {
  btVector3 least = limbs_[0].body.getCenterOfMassPosition();
  btVector3 most = least;
  for (const Limb& limb : limbs_) {
    const btVector3 reach = btVector3(1, 1, 1) * (1.2 * limb.reach + seconds * limb.body.getLinearVelocity().length());
    least.setMin(limb.body.getCenterOfMassPosition() - reach);
    most.setMax(limb.body.getCenterOfMassPosition() + reach);
  }
  return btDbvtVolume::FromMM(least, most);
}

bool SimulatedRagdoll::CheckStill(double seconds_awake) {
  const double still = size_ * std::min(kStillShare * (1 + seconds_awake), kMostStillShare);
  // The speed matters because a ragdoll that is thrown upwards passes again through where it was at the last check.
  bool is_still = limbs_[0].body.getLinearVelocity().length() < kStillSpeed;
  for (Limb& limb : limbs_) {
    const btTransform before = std::exchange(limb.last_checked, limb.body.getWorldTransform());
    for (const btVector3& end : {btVector3(0, limb.reach, 0), btVector3(0, -limb.reach, 0)})
      is_still &= before(end).distance(limb.last_checked(end)) < still;
  }
  return is_still;
}

void SimulatedRagdoll::Halt() {
  for (Limb& limb : limbs_) {
    limb.body.setLinearVelocity({0, 0, 0});
    limb.body.setAngularVelocity({0, 0, 0});
  }
}

glm::dvec3 SimulatedRagdoll::Footing() const {
  glm::dvec3 footing = FromBullet(limbs_[0].body.getCenterOfMassPosition());
  for (const Limb& limb : limbs_) {
    const btTransform& transform = limb.body.getWorldTransform();
    const btVector3 lowest = limb.shape->localGetSupportingVertex(-transform.getBasis()[1]);
    footing.y = std::min(footing.y, transform(lowest).y());
  }
  return footing;
}

// A body whose joint is below its parent's supplies only a rotation, so that the solver's residual error never
// stretches a bone.
std::vector<Transform> SimulatedRagdoll::Pose(const Placement& placement) const {
  const Skeleton& skeleton = rig_.skeleton();
  // A joint's target transform, from the simulation.
  struct Goal {
    btTransform in_world;
    bool moves;  // Whether the joint takes the position too, and not only the rotation.
  };
  std::vector<std::optional<Goal>> goals(skeleton.size());
  for (size_t body = 0; body < limbs_.size(); ++body)
    goals[rig_.ragdoll[body].shape.joint] = {limbs_[body].joint(), rig_.ragdoll[body].is_loose};
  for (const auto& [joint, body, in_body] : carried_joints_)
    goals[joint] = {limbs_[body].body.getWorldTransform() * in_body, true};

  const btTransform to_model = ToBullet(placement).inverse();
  std::vector<Transform> pose = start_pose_;
  std::vector<glm::mat4> model(pose.size());
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const glm::mat4 above = skeleton[joint].parent != kNoJoint ? model[skeleton[joint].parent] : glm::mat4(1);
    if (const std::optional<Goal>& goal = goals[joint]) {
      const glm::vec3 scale = Decompose(above * ToMatrix(pose[joint])).scale;
      const glm::mat4 wanted = glm::mat4(ToMatrix(FromBullet(to_model * goal->in_world))) *
                               ToMatrix(Transform{.scale = scale / pose[joint].scale});
      const Transform local = Decompose(glm::inverse(above) * wanted);
      // A joint that is scaled to nothing has no rotation to find.
      if (std::isfinite(glm::length(local.translation) + glm::length(local.rotation))) {
        pose[joint].rotation = local.rotation;
        if (goal->moves) pose[joint].translation = local.translation;
      }
    }
    model[joint] = above * ToMatrix(pose[joint]);
  }
  return pose;
}

}  // namespace posecast::ragdoll
