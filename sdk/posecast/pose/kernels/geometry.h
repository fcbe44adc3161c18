// Small pieces of geometry that the procedural operations share. Graph logic runs those operations too (see
// exact_pose.h), so they take their trigonometry from here, and never from libm or glm.
#pragma once

#include <cmath>

#include <glm/gtc/quaternion.hpp>

#include "posecast/pose/portable_math.h"

namespace posecast::internal {

inline constexpr glm::dvec3 kRight{1, 0, 0};
inline constexpr glm::dvec3 kUp{0, 1, 0};
inline constexpr glm::dvec3 kForward{0, 0, 1};

// Returns the rotation by `radians` about the unit vector `axis`.
inline glm::dquat TurnAbout(const glm::dvec3& axis, double radians) {
  const auto [sine, cosine] = portable::SinCos(radians / 2);
  return {cosine, axis * sine};
}

inline glm::dvec3 AnyPerpendicular(const glm::dvec3& unit) {
  return glm::normalize(glm::cross(unit, std::abs(unit.x) < 0.7 ? kRight : kUp));
}

// Returns the shortest rotation from one direction to another.
inline glm::dquat TurnBetween(const glm::dvec3& from, const glm::dvec3& to) {
  const glm::dvec3 a = glm::normalize(from);
  const glm::dvec3 b = glm::normalize(to);
  const double w = 1 + glm::dot(a, b);
  return w < 1e-12 ? glm::dquat(0, AnyPerpendicular(a)) : glm::normalize(glm::dquat(w, glm::cross(a, b)));
}

// Returns `vector`, shortened to `length` if it is longer.
inline glm::dvec3 AtMost(double length, const glm::dvec3& vector) {
  return glm::length(vector) > length ? vector * (length / glm::length(vector)) : vector;
}

}  // namespace posecast::internal
