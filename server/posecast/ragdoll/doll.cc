#include "posecast/ragdoll/doll.h"

#include <algorithm>
#include <utility>

#include <BulletCollision/NarrowPhaseCollision/btGjkEpa2.h>

namespace posecast::ragdoll {
namespace {

constexpr double kLongestSubStep = 1.0 / 60;
constexpr double kTopSpeed = 100;   // Metres a second.
constexpr double kTopSpin = 40;     // Radians a second.
constexpr double kHardestBlow = 8;  // The speed that a push may give the body that it strikes, over the others.
constexpr double kThinnest = 1e-3;
constexpr double kNearShare = 0.1;  // Of the ragdoll's size.
constexpr double kGrip = 0.8;
// Against the torque that a body's own weight has at its end.
constexpr double kJointFriction = 0.2;

// It sleeps when no part has moved by this share of its size in that time. The solver leaves a heap creeping, so the
// share grows for each second that it has been awake.
constexpr double kStillShare = 0.005;
constexpr double kMostStillShare = 0.06;
constexpr double kStillSpeed = 0.5;
constexpr double kStillSeconds = 0.5;

std::vector<glm::mat4> ModelSpaceOf(const Skeleton& skeleton, std::span<const Transform> pose) {
  std::vector<glm::mat4> model(pose.size());
  ToModelSpace(skeleton, pose, model);
  return model;
}

btVector3 AtMost(const btVector3& vector, double length) {
  return vector.length() > length ? vector * (length / vector.length()) : vector;
}

// The same about every axis: a slender body would spin about its length faster than the solver can follow.
btVector3 InertiaOf(const btCollisionShape& shape, double mass) {
  btVector3 inertia;
  shape.calculateLocalInertia(mass, inertia);
  return btVector3(1, 1, 1) * inertia[inertia.maxAxis()];
}

}  // namespace

Doll::Limb::Limb(std::unique_ptr<btConvexShape> form, double mass, const btTransform& transform)
    : shape(std::move(form)), body(mass, nullptr, shape.get(), InertiaOf(*shape, mass)), last_seen(transform) {
  body.setCenterOfMassTransform(transform);
  body.setFriction(kGrip);
  body.setDamping(0.02, 0.8);
  body.setActivationState(DISABLE_DEACTIVATION);
}

Doll::Doll(Workshop& workshop, const Rig& rig, const Stance& before, const Stance& now, double seconds)
    : rig_(rig), start_(now.pose), island_(workshop) {
  const std::vector<glm::mat4> model = ModelSpaceOf(rig.skeleton(), now.pose);
  const std::vector<glm::mat4> earlier = ModelSpaceOf(rig.skeleton(), before.pose);
  for (const RagdollBody& body : rig.ragdoll) {
    AddLimb(body, model[body.shape.joint], now.placement);
    Limb& limb = limbs_.back();
    const btTransform from = ToBullet(InWorld(before.placement, earlier[body.shape.joint])) * limb.to_joint.inverse();
    btVector3 velocity;
    btVector3 spin;
    btTransformUtil::calculateVelocity(from, limb.last_seen, seconds, velocity, spin);
    limb.body.setLinearVelocity(AtMost(velocity, kTopSpeed));
    limb.body.setAngularVelocity(AtMost(spin, kTopSpin));
    mass_ += body.mass;
    size_ = std::max(size_, limb.reach + limb.last_seen.getOrigin().distance(limbs_[0].last_seen.getOrigin()));
  }
  AddRiders(model, now.placement);
  for (int body = 1; body < std::ssize(limbs_); ++body) AddTendon(body);
  for (int body = 0; body < std::ssize(limbs_); ++body) island_.Add(limbs_[body].body, EarlierToCollideWith(body));
  Wake();
}

void Doll::AddLimb(const RagdollBody& body, const glm::mat4& joint, const Placement& placement) {
  const glm::mat4 frame = joint * ToMatrix(body.shape.offset);
  const glm::dvec3 units = glm::abs(Decompose(frame).scale);
  const glm::dvec3 half_extents = units * glm::dvec3(body.shape.half_extents);
  const double radius = std::max(body.shape.radius * std::max(units.x, units.z), kThinnest);
  Limb& limb = limbs_.emplace_back(MakeShape(half_extents, radius), body.mass, ToBullet(InWorld(placement, frame)));
  limb.to_joint = limb.last_seen.inverseTimes(ToBullet(InWorld(placement, joint)));
  limb.reach = glm::length(half_extents) + radius;
  const double thickness = radius + std::min({half_extents.x, half_extents.y, half_extents.z});
  limb.body.setCcdMotionThreshold(thickness / 2);
  limb.body.setCcdSweptSphereRadius(thickness / 2);
}

void Doll::AddRiders(std::span<const glm::mat4> model, const Placement& placement) {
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
    riders_.push_back({joint, body, limbs_[body].last_seen.inverseTimes(in_world)});
    is_moved[joint] = true;
  }
}

void Doll::AddTendon(int body) {
  const RagdollBody& own = rig_.ragdoll[body];
  Limb& parent = limbs_[own.parent];
  Limb& child = limbs_[body];
  const btTransform in_child = child.to_joint * ToBullet(Placement{.rotation = own.limits.in_child});
  btTransform in_parent = parent.to_joint * ToBullet(Placement{.rotation = own.limits.in_parent});
  in_parent.setOrigin(parent.last_seen.invXform(child.joint().getOrigin()));
  const double friction = kJointFriction * own.mass * kGravity * child.reach;
  island_.Add(tendons_.emplace_back(parent.body, child.body, in_parent, in_child, own.limits, friction).constraint());
}

// Not its parent, nor those that it starts inside, from which it would fight to part.
Island::Bodies Doll::EarlierToCollideWith(int body) const {
  Island::Bodies others;
  const Limb& own = limbs_[body];
  for (int earlier = 0; earlier < body; ++earlier) {
    const Limb& other = limbs_[earlier];
    const btVector3 between = other.last_seen.getOrigin() - own.last_seen.getOrigin();
    btGjkEpaSolver2::sResults cores{};
    const auto overlaps = [&] {
      return !btGjkEpaSolver2::Distance(own.shape.get(), own.last_seen, other.shape.get(), other.last_seen, between,
                                        cores) ||
             cores.distance < own.shape->getMargin() + other.shape->getMargin() - size_ / 100;
    };
    others[earlier] =
        earlier != rig_.ragdoll[body].parent && (between.length() > own.reach + other.reach || !overlaps());
  }
  return others;
}

// A hard blow on a hand would tear it off before the solver had passed it on, so all the bodies share the excess.
void Doll::Push(const glm::dvec3& impulse, const std::optional<glm::dvec3>& point) {
  const btVector3 at = point ? ToBullet(*point) : limbs_[0].body.getCenterOfMassPosition();
  Limb& struck = *std::ranges::min_element(
      limbs_, {}, [&](const Limb& limb) { return limb.body.getCenterOfMassPosition().distance(at); });
  const btVector3 blow = AtMost(ToBullet(impulse), kHardestBlow * struck.body.getMass());
  struck.body.applyImpulse(blow, AtMost(at - struck.body.getCenterOfMassPosition(), struck.reach));
  for (Limb& limb : limbs_) {
    limb.body.setLinearVelocity(AtMost(limb.body.getLinearVelocity() + (ToBullet(impulse) - blow) / mass_, kTopSpeed));
    limb.body.setAngularVelocity(AtMost(limb.body.getAngularVelocity(), kTopSpin));
  }
  Wake();
}

void Doll::Carry(const Placement& from, const Placement& to) {
  const btTransform change = ToBullet(to) * ToBullet(from).inverse();
  for (Limb& limb : limbs_) {
    limb.body.setLinearVelocity(change.getBasis() * limb.body.getLinearVelocity());
    limb.body.setAngularVelocity(change.getBasis() * limb.body.getAngularVelocity());
    limb.body.setCenterOfMassTransform(change * limb.body.getWorldTransform());
  }
  // Its contacts are of the old place.
  island_.Surround({});
  Wake();
}

void Doll::Step(const Scenery& scenery, double seconds) {
  if (std::exchange(scenery_version_, scenery.version()) == scenery.version() && is_asleep_) return;
  const int steps = static_cast<int>(std::ceil(seconds / kLongestSubStep - 1e-6));
  for (int step = 0; step < steps; ++step) {
    btVector3 least;
    btVector3 most;
    Bound(seconds / steps, least, most);
    if (island_.Surround(scenery.Within(least, most)) && is_asleep_) Wake();
    if (is_asleep_) return;
    for (Tendon& tendon : tendons_) tendon.Prepare(seconds / steps);
    for (Limb& limb : limbs_) limb.body.setLinearVelocity(AtMost(limb.body.getLinearVelocity(), kTopSpeed));
    island_.Step(seconds / steps);
  }
  SleepIfStill(seconds);
}

// Of all that it can touch in that time.
void Doll::Bound(double seconds, btVector3& least, btVector3& most) const {
  least = most = limbs_[0].body.getCenterOfMassPosition();
  for (const Limb& limb : limbs_) {
    const btVector3 reach = btVector3(1, 1, 1) * (1.2 * limb.reach + seconds * limb.body.getLinearVelocity().length());
    least.setMin(limb.body.getCenterOfMassPosition() - reach);
    most.setMax(limb.body.getCenterOfMassPosition() + reach);
  }
}

void Doll::Wake() {
  is_asleep_ = false;
  seconds_awake_ = 0;
  next_check_ = kStillSeconds;
}

void Doll::SleepIfStill(double seconds) {
  seconds_awake_ += seconds;
  if (seconds_awake_ < next_check_) return;
  next_check_ = seconds_awake_ + kStillSeconds;
  const double still = size_ * std::min(kStillShare * (1 + seconds_awake_), kMostStillShare);
  // At the top of a throw, it is where it was a moment ago.
  is_asleep_ = limbs_[0].body.getLinearVelocity().length() < kStillSpeed;
  for (Limb& limb : limbs_) {
    const btTransform before = std::exchange(limb.last_seen, limb.body.getWorldTransform());
    for (const btVector3& end : {btVector3(0, limb.reach, 0), btVector3(0, -limb.reach, 0)})
      is_asleep_ &= before(end).distance(limb.last_seen(end)) < still;
  }
  if (!is_asleep_) return;
  for (Limb& limb : limbs_) {
    limb.body.setLinearVelocity({0, 0, 0});
    limb.body.setAngularVelocity({0, 0, 0});
  }
}

glm::dvec3 Doll::Footing() const {
  glm::dvec3 footing = FromBullet(limbs_[0].body.getCenterOfMassPosition());
  for (const Limb& limb : limbs_) {
    const btTransform& transform = limb.body.getWorldTransform();
    const btVector3 lowest = limb.shape->localGetSupportingVertex(-transform.getBasis()[1]);
    footing.y = std::min(footing.y, transform(lowest).y());
  }
  return footing;
}

// Joined bodies give only their rotations, so that what the solver leaves undone never stretches a bone.
std::vector<Transform> Doll::Pose(const Placement& placement) const {
  const Skeleton& skeleton = rig_.skeleton();
  struct Goal {
    btTransform in_world;
    bool moves;  // Otherwise the joint only turns.
  };
  std::vector<std::optional<Goal>> goals(skeleton.size());
  for (size_t body = 0; body < limbs_.size(); ++body)
    goals[rig_.ragdoll[body].shape.joint] = {limbs_[body].joint(), rig_.ragdoll[body].is_loose};
  for (const auto& [joint, body, in_body] : riders_)
    goals[joint] = {limbs_[body].body.getWorldTransform() * in_body, true};

  const btTransform to_model = ToBullet(placement).inverse();
  std::vector<Transform> pose = start_;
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
