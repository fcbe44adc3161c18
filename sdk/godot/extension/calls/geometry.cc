#include "calls/geometry.h"

#include <glm/gtc/quaternion.hpp>

namespace posecast::godot {

Vector3 VectorOf(const double* xyz) {
  return {static_cast<float>(xyz[0]), static_cast<float>(xyz[1]), static_cast<float>(xyz[2])};
}

Transform3d TransformOf(const posecast_placement& placement) {
  const auto [x, y, z, w] = placement.rotation;
  const glm::mat3 columns(glm::mat3_cast(glm::dquat(w, x, y, z)));
  Transform3d transform{.origin = VectorOf(placement.position)};
  for (int row = 0; row < 3; ++row) transform.rows[row] = {columns[0][row], columns[1][row], columns[2][row]};
  return transform;
}

posecast_transform Decompose(const Transform3d& transform) {
  const auto& [rows, origin] = transform;
  glm::dmat3 axes;
  for (int axis = 0; axis < 3; ++axis) axes[axis] = {rows[0][axis], rows[1][axis], rows[2][axis]};
  // As in Godot, a mirrored transform has a negative scale on every axis.
  const double sign = glm::determinant(axes) < 0 ? -1 : 1;
  glm::vec3 scale;
  for (int axis = 0; axis < 3; ++axis) {
    const double length = sign * glm::length(axes[axis]);
    scale[axis] = static_cast<float>(length);
    // A prop that is hidden at rest has a scale of 0, and so no rotation to find.
    axes[axis] = length == 0 ? glm::dmat3(1.0)[axis] : axes[axis] / length;
  }
  const glm::quat q(glm::normalize(glm::quat_cast(axes)));
  return {{origin[0], origin[1], origin[2]}, {q.x, q.y, q.z, q.w}, {scale.x, scale.y, scale.z}};
}

posecast_placement PlacementOf(const Transform3d& transform) {
  const auto [t, r, scale] = Decompose(transform);
  return {{t[0], t[1], t[2]}, {r[0], r[1], r[2], r[3]}};
}

}  // namespace posecast::godot
