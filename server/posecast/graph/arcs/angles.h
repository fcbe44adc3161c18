// Converts between quaternions and the Euler angles that a recipe's kRotate takes: degrees about X, Y and Z, applied as
// roll (Z), pitch (X) and then yaw (Y). The results are bit-identical on every machine.
#pragma once

#include <glm/gtc/quaternion.hpp>

namespace posecast::graph {

// Converts a quaternion to Euler angles in degrees.
glm::dvec3 AnglesOf(const glm::dquat& rotation);
// Converts Euler angles in degrees to a quaternion.
glm::dquat RotationOf(const glm::dvec3& angles);

}  // namespace posecast::graph
