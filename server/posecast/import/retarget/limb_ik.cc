#include "posecast/import/retarget/limb_ik.h"

#include <algorithm>
#include <cmath>

namespace posecast {

double ReachOf(const BendingLimb& limb, const RigidPose& pose) {
  const glm::dvec3& middle = pose[limb.lower.front()].position;
  return glm::distance(pose[limb.upper.front()].position, middle) + glm::distance(middle, pose[limb.end].position);
}

void BendLimb(const BendingLimb& limb, const glm::dvec3& goal, RigidPose& pose) {
  const RigidJoint top = pose[limb.upper.front()];
  const glm::dvec3 upper = pose[limb.lower.front()].position - top.position;
  const glm::dvec3 lower = pose[limb.end].position - pose[limb.lower.front()].position;
  const double upper_length = glm::length(upper);
  const double lower_length = glm::length(lower);
  const double distance =
      std::clamp(glm::distance(goal, top.position), std::abs(upper_length - lower_length), upper_length + lower_length);
  if (!(upper_length > 0 && distance > 0)) return;

  // A straight limb does not show which way it bends, and one that is locked shows the wrong way.
  const glm::dvec3 line = DirectionOf(upper + lower);
  const glm::dvec3 natural = DirectionOf(Across(line, top.turn * limb.bulge));
  glm::dvec3 bulge = Across(line, upper);
  const double straightness = 1 - glm::smoothstep(0.0, 0.25 * upper_length, glm::length(bulge));
  bulge += natural * (straightness * (0.1 * upper_length + std::max(-glm::dot(bulge, natural), 0.0)));

  const glm::dvec3 new_line = DirectionOf(goal - top.position);
  const glm::dquat swing = RotationBetween(line, new_line);
  const double along = (distance + (upper_length - lower_length) * (upper_length + lower_length) / distance) / 2;
  const glm::dvec3 new_upper =
      new_line * along +
      swing * DirectionOf(bulge) * std::sqrt(std::max(upper_length * upper_length - along * along, 0.0));
  const glm::dquat upper_turn = RotationBetween(swing * upper, new_upper) * swing;
  const glm::dquat lower_turn = RotationBetween(swing * lower, new_line * distance - new_upper) * swing;
  for (const int joint : limb.upper) pose[joint].turn = upper_turn * pose[joint].turn;
  for (const int joint : limb.lower) pose[joint].turn = lower_turn * pose[joint].turn;
}

}  // namespace posecast
