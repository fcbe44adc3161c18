// Converts sockets and shapes between metres, which rig files use, and the spaces of their joints, which the runtime
// uses. The two differ where the rest pose scales a joint, as under an armature of scale 0.01.
#pragma once

#include "posecast/wire/rig_info.h"

namespace posecast {

// Holds the scale of one joint's space, and converts offsets and shapes between that space and metres.
class JointScale {
 public:
  // Makes the identity scale, in which one unit is a metre.
  JointScale() = default;
  // The columns of `axes` are the joint's axes in model space, each as long as one unit along it.
  explicit JointScale(const glm::dmat3& axes);

  // Whether one unit of the space is a metre along every axis.
  bool is_metre() const { return stretch_ == glm::dmat3(1.0); }
  // Returns the metres in one unit, as the mean over the three axes.
  double metres_per_unit() const;

  // Converts a vector in model space to metres along the joint's axes.
  glm::dvec3 AlongAxes(const glm::dvec3& vector) const { return glm::transpose(directions_) * vector; }

  // These convert from metres along the joint's axes to the joint's space. A shape keeps its proportions under a scale
  // that is not uniform.
  Transform ToJointSpace(Transform offset) const;
  Hitbox ToJointSpace(Hitbox shape) const;

  // These are the inverses of ToJointSpace.
  Transform ToMetres(Transform offset) const;
  Hitbox ToMetres(Hitbox shape) const;

 private:
  // Returns what a rotation in the joint's space becomes once the joint's scale has skewed it.
  glm::dquat RotationInMetres(const glm::dquat& rotation) const;

  glm::dmat3 directions_{1.0};  // The joint's axes in model space, each a metre long.
  glm::dmat3 stretch_{1.0};     // The transform from the joint's space to metres along its axes.
  bool is_uniform_ = true;
};

}  // namespace posecast
