// Access to single joints of a pose, for the operations that walk the joint hierarchy, such as IK and look-at.
#pragma once

#include "posecast/pose/kernels/rows.h"
#include "posecast/pose/recipe.h"

namespace posecast::internal {

// Reads and changes single joints of a pose in the layout of rows.h. kNoJoint stands for the character itself.
class PoseEditor {
 public:
  PoseEditor(const PoseShape& shape, float* pose) : shape_(shape), pose_(pose) {}

  const Skeleton& skeleton() const { return *shape_.skeleton; }
  int parent(int joint) const { return (*shape_.skeleton)[joint].parent; }

  // Returns the joint's transform relative to its parent.
  Transform Local(int joint) const { return shape_.Read(pose_, joint); }
  // Returns the joint's matrix in the space of `ancestor`, which must be above it.
  glm::dmat4 MatrixBelow(int ancestor, int joint) const;
  glm::dmat4 ModelMatrix(int joint) const { return MatrixBelow(kNoJoint, joint); }
  // Returns the joint's model-space matrix in the rest pose.
  glm::dmat4 RestMatrix(int joint) const;
  // These two return the joint's position and its rotation in model space.
  glm::dvec3 Position(int joint) const { return ModelMatrix(joint)[3]; }
  glm::dquat ModelRotation(int joint) const;
  // Returns the point that three consecutive kArgument operations give, in model space. The first argument's `index` is
  // the joint whose space they are in.
  glm::dvec3 Point(const Operation* arguments) const;

  // These blend the joint's local rotation, translation or scale towards the given value, by `weight`. For a
  // translation or a scale, the joint must be among the shape's `translated` or `scaled` joints.
  void SetRotation(int joint, const glm::dquat& rotation, float weight = 1) const;
  void SetTranslation(int joint, const glm::vec3& translation, float weight) const;
  void SetScale(int joint, const glm::vec3& scale, float weight) const;
  // Gives the joint a rotation in model space, as ModelRotation measures it.
  void SetModelRotation(int joint, const glm::dquat& rotation, float weight = 1) const {
    SetRotation(joint, glm::conjugate(ModelRotation(parent(joint))) * rotation, weight);
  }

  // These rotate the joint by `turn`, which is given in the space of the joint's parent, or in that of the character.
  void TurnInParent(int joint, const glm::dquat& turn, float weight = 1) const;
  void TurnInModel(int joint, const glm::dquat& turn, float weight = 1) const;

 private:
  const PoseShape& shape_;
  float* pose_;
};

// Returns the values of three consecutive kArgument operations as a vector.
inline glm::dvec3 VectorOf(const Operation* arguments) {
  return {arguments[0].value, arguments[1].value, arguments[2].value};
}

}  // namespace posecast::internal
