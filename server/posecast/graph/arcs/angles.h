// Rotations as the three angles that a recipe's kRotate takes: degrees about X, Y and Z, which apply as roll (Z), pitch
// (X) and then yaw (Y). These give the same bits on every machine.
#pragma once

#include <glm/gtc/quaternion.hpp>

namespace posecast::graph {

// Returns the angles about X, Y and Z that give this rotation.
glm::dvec3 AnglesOf(const glm::dquat& rotation);
// Returns the rotation that these angles about X, Y and Z give.
glm::dquat RotationOf(const glm::dvec3& angles);

}  // namespace posecast::graph
