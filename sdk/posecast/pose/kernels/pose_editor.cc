#include "posecast/pose/kernels/pose_editor.h"

#include "posecast/base/assert.h"

namespace posecast::internal {

glm::dmat4 PoseEditor::MatrixBelow(int ancestor, int joint) const {
  glm::dmat4 matrix(1.0);
  for (; joint != ancestor; joint = parent(joint)) matrix = glm::dmat4(ToMatrix(Local(joint))) * matrix;
  return matrix;
}

glm::dmat4 PoseEditor::RestMatrix(int joint) const {
  glm::dmat4 matrix(1.0);
  for (; joint != kNoJoint; joint = parent(joint)) matrix = glm::dmat4(ToMatrix(skeleton()[joint].rest)) * matrix;
  return matrix;
}

glm::dquat PoseEditor::ModelRotation(int joint) const {
  glm::dquat rotation(1, 0, 0, 0);
  for (; joint != kNoJoint; joint = parent(joint)) rotation = glm::dquat(Local(joint).rotation) * rotation;
  return rotation;
}

glm::dvec3 PoseEditor::Point(const Operation* arguments) const {
  if (arguments->index == Operation::kNone) return VectorOf(arguments);
  return ModelMatrix(arguments->index) * glm::dvec4(VectorOf(arguments), 1);
}

void PoseEditor::SetRotation(int joint, const glm::dquat& rotation, float weight) const {
  WriteRotation(Mix(Local(joint), {.rotation = rotation}, weight).rotation, pose_ + joint, shape_.stride);
}

void PoseEditor::SetTranslation(int joint, const glm::vec3& translation, float weight) const {
  POSECAST_ASSERT(joint < shape_.translated);
  WriteVector(glm::mix(Local(joint).translation, translation, weight), pose_ + kTranslationRow * shape_.stride + joint,
              shape_.stride);
}

void PoseEditor::SetScale(int joint, const glm::vec3& scale, float weight) const {
  POSECAST_ASSERT(joint < shape_.scaled);
  WriteVector(glm::mix(Local(joint).scale, scale, weight), pose_ + kScaleRow * shape_.stride + joint, shape_.stride);
}

void PoseEditor::TurnInParent(int joint, const glm::dquat& turn, float weight) const {
  SetRotation(joint, turn * glm::dquat(Local(joint).rotation), weight);
}

void PoseEditor::TurnInModel(int joint, const glm::dquat& turn, float weight) const {
  const glm::dmat3 space(ModelMatrix(parent(joint)));
  const double volume = glm::determinant(space);
  const glm::dvec3 axis(turn.x, turn.y, turn.z);
  if (volume == 0 || glm::length(axis) < 1e-12) return;
  // In a mirrored space, a turn goes the other way round.
  const glm::dvec3 own_axis = glm::normalize(glm::inverse(space) * axis) * std::copysign(glm::length(axis), volume);
  TurnInParent(joint, {turn.w, own_axis}, weight);
}

}  // namespace posecast::internal
