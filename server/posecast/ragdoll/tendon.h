#pragma once

#include "posecast/ragdoll/bullet.h"
#include "posecast/rig/ragdoll_body.h"

namespace posecast::ragdoll {

// Holds a body to its parent, within its limits.
class Tendon {
 public:
  // The frames are the limits', at the child's joint, in each body's space. `friction` is a torque.
  Tendon(btRigidBody& parent, btRigidBody& child, const btTransform& in_parent, const btTransform& in_child,
         const JointLimits& limits, double friction);

  btTypedConstraint& constraint() { return constraint_; }
  // Before each step.
  void Prepare(double seconds);

 private:
  void Brake(double seconds);
  void Tighten(double seconds);
  void SetLimits();

  btGeneric6DofSpring2Constraint constraint_;
  const JointLimits& limits_;
  double friction_;
  glm::dvec3 least_;
  glm::dvec3 most_;
};

}  // namespace posecast::ragdoll
