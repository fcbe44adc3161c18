#include "posecast/ragdoll/limited_joint.h"

namespace posecast::ragdoll {
namespace {

constexpr double kTighteningRadiansASecond = 2;  // How fast widened limits return to the rig's.
// Bullet's error reduction parameter (ERP): the fraction of a joint's separation that is corrected in one sub-step.
constexpr double kErrorReduction = 0.5;

}  // namespace

LimitedJoint::LimitedJoint(btRigidBody& parent, btRigidBody& child, const btTransform& in_parent,
                           const btTransform& in_child, const JointLimits& limits, double friction)
    : constraint_(parent, child, in_parent, in_child, RO_XYZ), limits_(limits), friction_(friction) {
  const glm::dvec3 angles = -glm::dvec3(constraint_.getAngle(0), constraint_.getAngle(1), constraint_.getAngle(2));
  least_ = glm::min(limits.least, angles);
  most_ = glm::max(limits.most, angles);
  SetLimits();
  for (int axis = 0; axis < 3; ++axis) constraint_.setParam(BT_CONSTRAINT_STOP_ERP, kErrorReduction, axis);
}

void LimitedJoint::Prepare(double seconds) {
  ApplyFriction(seconds);
  TightenLimits(seconds);
}

// Bullet's motors could give friction too, but would double the solver's work.
void LimitedJoint::ApplyFriction(double seconds) {
  btRigidBody& parent = constraint_.getRigidBodyA();
  btRigidBody& child = constraint_.getRigidBodyB();
  const btVector3 spin = child.getAngularVelocity() - parent.getAngularVelocity();
  if (spin.fuzzyZero()) return;
  const btVector3 axis = spin.normalized();
  const double to_stop =
      spin.length() / (parent.computeAngularImpulseDenominator(axis) + child.computeAngularImpulseDenominator(axis));
  const btVector3 impulse = axis * std::min(to_stop, friction_ * seconds);
  parent.applyTorqueImpulse(impulse);
  child.applyTorqueImpulse(-impulse);
}

// An animation may leave a joint outside its limits. Narrowing the limits gradually brings it back without a jolt.
void LimitedJoint::TightenLimits(double seconds) {
  if (least_ == limits_.least && most_ == limits_.most) return;
  least_ = glm::min(least_ + kTighteningRadiansASecond * seconds, limits_.least);
  most_ = glm::max(most_ - kTighteningRadiansASecond * seconds, limits_.most);
  SetLimits();
}

// Bullet measures angles in the opposite direction, so the limits are negated and swapped.
void LimitedJoint::SetLimits() {
  constraint_.setAngularLowerLimit(ToBullet(-most_));
  constraint_.setAngularUpperLimit(ToBullet(-least_));
}

}  // namespace posecast::ragdoll
