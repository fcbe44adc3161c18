// The rigid bodies and joint limits of a rig's ragdoll, as any physics engine would need them.
#pragma once

#include <numbers>

#include "posecast/wire/rig_info.h"

namespace posecast {

inline constexpr size_t kMaxBodies = 128;
inline constexpr int kNoBody = -1;

// The limits on a body's rotation relative to its parent body.
struct JointLimits {
  // The largest limit about y, in radians. Nearer to a quarter turn, the Euler angles suffer gimbal lock.
  static constexpr double kMostAboutY = 75 * std::numbers::pi / 180;

  // Returns the Euler angles, about x, then y, then z, that turn the parent's frame into the child's.
  glm::dvec3 AnglesBetween(const glm::dquat& parent_joint, const glm::dquat& child_joint) const {
    return glm::eulerAngles(glm::conjugate(parent_joint * in_parent) * child_joint * in_child);
  }

  // The frame that the limits are measured in, in the space of each body's joint. The two coincide in the rest pose.
  glm::dquat in_parent{1, 0, 0, 0};
  glm::dquat in_child{1, 0, 0, 0};
  glm::dvec3 least{0.0};  // The lower limit of each angle, in radians.
  glm::dvec3 most{0.0};   // The upper limit of each angle, in radians.
};

// One rigid body of a ragdoll, which moves the joint that its shape is on.
struct RagdollBody {
  Hitbox shape;
  double mass = 0;       // Kilograms.
  int parent = kNoBody;  // The index of an earlier body. Only the first body, which is the root, has no parent.
  // Whether this body's joint is not a descendant of the parent body's joint, as with a foot that is an IK target. Such
  // a joint takes its position from the body, as well as its rotation.
  bool is_loose = false;
  JointLimits limits;
};

}  // namespace posecast
