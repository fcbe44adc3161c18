#include "posecast/graph/arcs/angles.h"

#include <cmath>

#include "posecast/pose/portable_math.h"

namespace posecast::graph {

glm::dvec3 AnglesOf(const glm::dquat& rotation) {
  const glm::dmat3 m = glm::mat3_cast(glm::normalize(rotation));
  const double yaw = portable::Atan2(m[2].x, m[2].z);
  const double pitch = portable::Atan2(-m[2].y, std::sqrt(m[2].x * m[2].x + m[2].z * m[2].z));
  // Roll is found from what the yaw leaves, which stays exact when looking straight up.
  const auto [sine, cosine] = portable::SinCos(yaw);
  const double roll = portable::Atan2(sine * m[1].z - cosine * m[1].x, cosine * m[0].x - sine * m[0].z);
  return glm::degrees(glm::dvec3(pitch, yaw, roll));
}

glm::dquat RotationOf(const glm::dvec3& angles) {
  const auto about = [&](int axis) {
    const auto [sine, cosine] = portable::SinCos(glm::radians(angles[axis]) / 2);
    glm::dvec3 vector(0.0);
    vector[axis] = sine;
    return glm::dquat(cosine, vector);
  };
  return about(1) * about(0) * about(2);
}

}  // namespace posecast::graph
