// Converting sockets and shapes between metres, which rig files use, and the spaces of their joints, which the runtime
// uses. The two differ where the rest pose scales a joint, as under an armature of scale 0.01.
#pragma once

#include <vector>

#include "posecast/rig/rig.h"

namespace posecast {

// The scale of one joint's space.
class JointScale {
 public:
  // A space whose unit is the metre.
  JointScale() = default;
  // The columns are the joint's axes in model space, each as long as one unit along it.
  explicit JointScale(const glm::dmat3& axes);

  bool is_metre() const { return stretch_ == glm::dmat3(1.0); }
  // The mean over the three axes.
  double metres_per_unit() const;

  // Takes a vector in model space to metres along the joint's axes.
  glm::dvec3 AlongAxes(const glm::dvec3& vector) const { return glm::transpose(directions_) * vector; }

  // Each of these takes metres along the joint's axes. A shape keeps its proportions under an uneven scale.
  Transform ToJointSpace(Transform offset) const;
  Hitbox ToJointSpace(Hitbox shape) const;

  // These are the inverses of the above.
  Transform ToMetres(Transform offset) const;
  Hitbox ToMetres(Hitbox shape) const;

 private:
  glm::dquat RotationInMetres(const glm::dquat& rotation) const;

  glm::dmat3 directions_{1.0};  // The joint's axes in model space, each a metre long.
  glm::dmat3 stretch_{1.0};     // From the joint's space to metres along its axes.
  bool is_even_ = true;
};

// Returns the scale that is only a choice of units, for each joint. The rig must have its clips.
//
// That is the rest scale of the whole body, and that of any joint which changes it more than fourfold. A smaller
// change stretches a limb, and so also its sockets and shapes. Nor does a prop count that rests shrunk out of sight
// until a clip shows it.
std::vector<JointScale> JointUnitsOf(const Rig& rig);

}  // namespace posecast
