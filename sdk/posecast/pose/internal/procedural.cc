#include "posecast/pose/internal/procedural.h"

#include <algorithm>
#include <cmath>

namespace posecast::internal {
namespace {

// Below this share of a limb's length, a vector has no direction to speak of.
constexpr double kNegligible = 1e-6;

glm::dmat4 ModelMatrix(const PoseShape& shape, const float* pose, int joint) {
  glm::dmat4 matrix(1.0);
  for (; joint != kNoJoint; joint = (*shape.skeleton)[joint].parent) {
    matrix = glm::dmat4(ToMatrix(shape.Read(pose, joint))) * matrix;
  }
  return matrix;
}

glm::dvec3 AnyPerpendicular(const glm::dvec3& unit) {
  return glm::normalize(glm::cross(unit, std::abs(unit.x) < 0.7 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0)));
}

// The shortest turn from one direction to another.
glm::dquat TurnBetween(const glm::dvec3& from, const glm::dvec3& to) {
  const glm::dvec3 a = glm::normalize(from);
  const glm::dvec3 b = glm::normalize(to);
  const double w = 1 + glm::dot(a, b);
  return w < 1e-12 ? glm::dquat(0, AnyPerpendicular(a)) : glm::normalize(glm::dquat(w, glm::cross(a, b)));
}

// Reads x, y and z, in the space of the first argument's joint, as a point in model space.
glm::dvec4 ReadPoint(const PoseShape& shape, const float* pose, const Operation* arguments) {
  const glm::dvec4 point(arguments[0].value, arguments[1].value, arguments[2].value, 1.0);
  return arguments[0].index == Operation::kNone ? point : ModelMatrix(shape, pose, arguments[0].index) * point;
}

// Turns `joint`, in its parent's space, by `weight` of `turn`.
void Turn(const PoseShape& shape, float* pose, int joint, const glm::dquat& turn, float weight) {
  const Transform before = shape.Read(pose, joint);
  const Transform after{.rotation = glm::quat(turn) * before.rotation};
  WriteRotation(Mix(before, after, weight).rotation, pose + joint, shape.stride);
}

}  // namespace

void SolveTwoBoneIk(const PoseShape& shape, const Operation& operation, float* pose) {
  const Skeleton& skeleton = *shape.skeleton;
  const int end = operation.index;
  const int middle = skeleton[end].parent;
  const int upper = skeleton[middle].parent;

  // Everything is worked out in the space of the upper joint's parent, from the upper joint.
  const glm::dmat4 space = ModelMatrix(shape, pose, skeleton[upper].parent);
  const glm::dmat4 upper_matrix = ToMatrix(shape.Read(pose, upper));
  const glm::dmat4 middle_matrix = upper_matrix * glm::dmat4(ToMatrix(shape.Read(pose, middle)));
  if (glm::determinant(space * middle_matrix) == 0) return;
  const glm::dvec3 target = glm::inverse(space) * ReadPoint(shape, pose, &operation - 3) - upper_matrix[3];
  const glm::dvec3 first = middle_matrix[3] - upper_matrix[3];
  const glm::dvec3 second = middle_matrix * glm::dvec4(shape.Read(pose, end).translation, 0);

  const double first_length = glm::length(first);
  const double second_length = glm::length(second);
  const double tiny = kNegligible * (first_length + second_length);
  if (std::min({first_length, second_length, glm::length(target)}) <= tiny) return;

  // The middle joint keeps its hinge, and opens until the chain spans the distance as nearly as it can.
  const glm::dvec3 along = first / first_length;
  const glm::dvec3 aside = second - along * glm::dot(second, along);
  const glm::dvec3 bend = glm::length(aside) > tiny ? glm::normalize(aside) : AnyPerpendicular(along);
  const double squares = glm::dot(target, target) - glm::dot(first, first) - glm::dot(second, second);
  const double cosine = std::clamp(squares / (2 * first_length * second_length), -1 + kNegligible, 1.0);
  const glm::dvec3 bent = (along * cosine + bend * std::sqrt(1 - cosine * cosine)) * second_length;

  const glm::dmat3 to_upper = glm::inverse(glm::dmat3(upper_matrix));
  Turn(shape, pose, middle, TurnBetween(to_upper * second, to_upper * bent), operation.value);
  Turn(shape, pose, upper, TurnBetween(first + bent, target), operation.value);
}

}  // namespace posecast::internal
