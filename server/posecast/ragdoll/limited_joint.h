// The constraint between two bodies of a ragdoll.
#pragma once

#include "posecast/ragdoll/bullet.h"
#include "posecast/rig/ragdoll_body.h"

namespace posecast::ragdoll {

// A ball joint with friction, which holds a body to its parent and keeps its angles within limits.
class LimitedJoint {
 public:
  // `in_parent` and `in_child` are the frames that the limits are measured between. Both lie at the child's joint, and
  // each is in its own body's space. `friction` is a torque, in newton-metres. The bodies and limits must outlive this.
  LimitedJoint(btRigidBody& parent, btRigidBody& child, const btTransform& in_parent, const btTransform& in_child,
               const JointLimits& limits, double friction);

  btTypedConstraint& constraint() { return constraint_; }
  // Applies friction, and narrows any widened limits. Call it before each simulation sub-step, of length `seconds`.
  void Prepare(double seconds);

 private:
  // Slows the two bodies' spin relative to each other.
  void ApplyFriction(double seconds);
  // Narrows the current limits towards the rig's, at a fixed angular speed.
  void TightenLimits(double seconds);
  // Copies the current limits to the Bullet constraint.
  void SetLimits();

  btGeneric6DofSpring2Constraint constraint_;
  const JointLimits& limits_;
  double friction_;
  // The current limits, in radians. They start wide enough to hold the pose that the ragdoll started in.
  glm::dvec3 least_;
  glm::dvec3 most_;
};

}  // namespace posecast::ragdoll
