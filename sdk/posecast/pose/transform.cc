#include "posecast/pose/transform.h"

namespace posecast {
namespace {

// Interpolates from `a` to `b` by `share`, with a normalized lerp along the shorter arc.
template <typename T>
glm::qua<T> MixRotations(const glm::qua<T>& a, const glm::qua<T>& b, T share) {
  return glm::normalize(a * (1 - share) + b * (glm::dot(a, b) < 0 ? -share : share));
}

}  // namespace

glm::mat4 ToMatrix(const Transform& transform) {
  glm::mat4 matrix = glm::mat4_cast(transform.rotation);
  for (int axis = 0; axis < 3; ++axis) matrix[axis] *= transform.scale[axis];
  matrix[3] = glm::vec4(transform.translation, 1.0f);
  return matrix;
}

glm::mat4 operator*(const glm::mat4& parent, const Transform& local) {
  const glm::mat3 axes = glm::mat3_cast(local.rotation);
  const auto turned = [&](const glm::vec3& v) { return parent[0] * v.x + parent[1] * v.y + parent[2] * v.z; };
  return {turned(axes[0]) * local.scale.x, turned(axes[1]) * local.scale.y, turned(axes[2]) * local.scale.z,
          turned(local.translation) + parent[3]};
}

glm::dmat4 ToMatrix(const Placement& placement) {
  glm::dmat4 matrix = glm::mat4_cast(placement.rotation);
  matrix[3] = glm::dvec4(placement.position, 1.0);
  return matrix;
}

Placement InWorld(const Placement& character, const glm::mat4& local) {
  const Transform parts = Decompose(local);
  return character * Placement{parts.translation, glm::dquat(parts.rotation)};
}

Placement operator*(const Placement& parent, const Placement& child) {
  return {parent.position + parent.rotation * child.position, glm::normalize(parent.rotation * child.rotation)};
}

Transform Decompose(const glm::mat4& matrix) {
  const glm::dmat3 axes(matrix);
  glm::dvec3 scale(glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2]));
  const double volume = glm::determinant(axes);
  if (volume < 0) scale.x = -scale.x;

  Transform transform{.translation = matrix[3], .scale = scale};
  if (volume != 0) {
    const glm::dmat3 rotation(axes[0] / scale.x, axes[1] / scale.y, axes[2] / scale.z);
    transform.rotation = glm::normalize(glm::quat_cast(rotation));
  }
  return transform;
}

Transform Mix(const Transform& a, const Transform& b, float share) {
  return {glm::mix(a.translation, b.translation, share), MixRotations(a.rotation, b.rotation, share),
          glm::mix(a.scale, b.scale, share)};
}

Placement Mix(const Placement& a, const Placement& b, double share) {
  return {glm::mix(a.position, b.position, share), MixRotations(a.rotation, b.rotation, share)};
}

}  // namespace posecast
