#pragma once

#include "posecast/pose/kernels/rows.h"
#include "posecast/pose/recipe.h"

namespace posecast::internal {

// Reads and changes single joints of a pose in the kernels' form. kNoJoint stands for the character itself.
class PoseEditor {
 public:
  PoseEditor(const PoseShape& shape, float* pose) : shape_(shape), pose_(pose) {}

  const Skeleton& skeleton() const { return *shape_.skeleton; }
  int parent(int joint) const { return (*shape_.skeleton)[joint].parent; }

  Transform Local(int joint) const { return shape_.Read(pose_, joint); }
  // In the space of `ancestor`.
  glm::dmat4 MatrixBelow(int ancestor, int joint) const;
  glm::dmat4 ModelMatrix(int joint) const { return MatrixBelow(kNoJoint, joint); }
  glm::dvec3 Position(int joint) const { return ModelMatrix(joint)[3]; }
  glm::dquat ModelRotation(int joint) const;
  // Three arguments, in the space of the first one's joint, as a point in model space.
  glm::dvec3 Point(const Operation* arguments) const;

  // Each goes `weight` of the way. The shape must have that joint's translation, or its scale.
  void SetRotation(int joint, const glm::dquat& rotation, float weight = 1) const;
  void SetTranslation(int joint, const glm::vec3& translation, float weight) const;
  void SetScale(int joint, const glm::vec3& scale, float weight) const;

  // About an axis of the joint's parent, and of the character.
  void TurnInParent(int joint, const glm::dquat& turn, float weight = 1) const;
  void TurnInModel(int joint, const glm::dquat& turn, float weight = 1) const;

 private:
  const PoseShape& shape_;
  float* pose_;
};

inline glm::dvec3 VectorOf(const Operation* arguments) {
  return {arguments[0].value, arguments[1].value, arguments[2].value};
}

}  // namespace posecast::internal
