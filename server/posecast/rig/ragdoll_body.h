#pragma once

#include <numbers>

#include "posecast/wire/rig_info.h"

namespace posecast {

inline constexpr size_t kMaxBodies = 128;
inline constexpr int kNoBody = -1;

// How far a body may turn against the one that it hangs from.
struct JointLimits {
  // Nearer to a quarter turn, the other two angles cannot be told apart.
  static constexpr double kMostAboutY = 75 * std::numbers::pi / 180;

  // The angles, about x, then y, then z, that turn the parent's frame into the child's.
  glm::dvec3 AnglesBetween(const glm::dquat& parent_joint, const glm::dquat& child_joint) const {
    return glm::eulerAngles(glm::conjugate(parent_joint * in_parent) * child_joint * in_child);
  }

  // One frame in the rest pose, as each body's joint has it.
  glm::dquat in_parent{1, 0, 0, 0};
  glm::dquat in_child{1, 0, 0, 0};
  glm::dvec3 least{0.0};  // Radians.
  glm::dvec3 most{0.0};
};

struct RagdollBody {
  Hitbox shape;
  double mass = 0;       // Kilograms.
  int parent = kNoBody;  // An earlier body. Only the first, which is the root, has none.
  // The skeleton does not have it below its parent, as with a foot that is an IK control. So its joint has to be moved
  // as well as turned.
  bool is_loose = false;
  JointLimits limits;
};

}  // namespace posecast
