#include "posecast/c/internal/axes.h"

namespace posecast::c {

absl::StatusOr<Axes> Axes::To(posecast_axes axes) {
  // The columns are where a character's left, up and forward point.
  switch (axes) {
    case POSECAST_AXES_POSECAST:
    case POSECAST_AXES_GODOT:
      return Axes(glm::dmat3(1.0), 1);
    case POSECAST_AXES_UNITY:
      return Axes(glm::dmat3(-1, 0, 0, 0, 1, 0, 0, 0, 1), 1);
    case POSECAST_AXES_UNREAL:
      return Axes(glm::dmat3(0, -1, 0, 0, 0, 1, 1, 0, 0), 100);
    default:
      return absl::InvalidArgumentError("these are none of the POSECAST_AXES");
  }
}

glm::dquat Axes::operator()(const glm::dquat& rotation) const {
  // In a mirror, a turn goes the other way round.
  return {rotation.w, turn_ * glm::dvec3(rotation.x, rotation.y, rotation.z) * glm::determinant(turn_)};
}

Transform Axes::operator()(const Transform& transform) const {
  const glm::dmat3 order = glm::matrixCompMult(turn_, turn_);
  return {Point(transform.translation), glm::quat((*this)(glm::dquat(transform.rotation))),
          order * glm::dvec3(transform.scale)};
}

glm::mat4 Axes::operator()(const glm::mat4& matrix) const {
  const glm::mat3 turn(turn_);
  glm::mat4 changed(turn * glm::mat3(matrix) * glm::transpose(turn));
  changed[3] = glm::vec4(Point(matrix[3]), 1);
  return changed;
}

}  // namespace posecast::c
