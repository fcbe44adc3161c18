#include "posecast/import/model/joint_scale.h"

#include <algorithm>
#include <cmath>

#include "posecast/import/model/model.h"

namespace posecast {
namespace {

constexpr double kScaleNoise = 1e-4;  // A relative difference in scale up to this size is taken to be rounding error.

// Whether `matrix` is `scale` times the identity, to within kScaleNoise.
bool IsUniformScale(const glm::dmat3& matrix, double scale) {
  const glm::dmat3 difference = matrix - glm::dmat3(scale);
  return glm::length(difference[0]) + glm::length(difference[1]) + glm::length(difference[2]) <= kScaleNoise * scale;
}

glm::dvec3 AxisLengths(const glm::dmat3& matrix) {
  return {glm::length(matrix[0]), glm::length(matrix[1]), glm::length(matrix[2])};
}

}  // namespace

JointScale::JointScale(const glm::dmat3& axes) {
  const double volume = glm::determinant(axes);
  if (!std::isnormal(volume)) return;
  directions_ = glm::mat3_cast(glm::normalize(glm::dquat(Decompose(glm::mat4(axes)).rotation)));
  if (volume < 0) directions_[0] = -directions_[0];
  stretch_ = glm::transpose(directions_) * axes;
  const double mean = metres_per_unit();
  is_uniform_ = IsUniformScale(stretch_, mean);
  if (is_uniform_) stretch_ = glm::dmat3(std::abs(mean - 1) <= kScaleNoise ? 1 : mean);
}

double JointScale::metres_per_unit() const { return glm::dot(AxisLengths(stretch_), glm::dvec3(1.0)) / 3; }

glm::dquat JointScale::RotationInMetres(const glm::dquat& rotation) const {
  const glm::dquat in_model(Decompose(glm::mat4(directions_ * stretch_ * glm::mat3_cast(rotation))).rotation);
  return glm::conjugate(glm::dquat(Decompose(glm::mat4(directions_)).rotation)) * in_model;
}

Transform JointScale::ToJointSpace(Transform offset) const {
  if (is_metre()) return offset;
  offset.translation = glm::inverse(stretch_) * glm::dvec3(offset.translation);
  if (is_uniform_ || glm::determinant(directions_) < 0) return offset;
  // A non-uniform scale skews a rotation, so search for the rotation that is skewed into the one that is wanted.
  const glm::dquat wanted(offset.rotation);
  glm::dquat rotation = wanted;
  for (int round = 0; round < 64; ++round) {
    const glm::dquat correction = glm::conjugate(RotationInMetres(rotation)) * wanted;
    rotation = glm::normalize(rotation * PortableSlerp({1, 0, 0, 0}, correction, 0.5));
  }
  offset.rotation = rotation;
  return offset;
}

Hitbox JointScale::ToJointSpace(Hitbox shape) const {
  shape.offset = ToJointSpace(shape.offset);
  double unit = stretch_[0][0];
  if (!is_uniform_) {
    // The offset gets a scale that cancels the joint's non-uniformity. That scale is at most 1, because the bounds
    // around hitboxes ignore it.
    const glm::dvec3 lengths = AxisLengths(stretch_ * glm::mat3_cast(glm::dquat(shape.offset.rotation)));
    unit = std::min({lengths.x, lengths.y, lengths.z});
    shape.offset.scale = unit / lengths;
  }
  shape.half_extents = glm::dvec3(shape.half_extents) / unit;
  shape.radius = static_cast<float>(shape.radius / unit);
  return shape;
}

Transform JointScale::ToMetres(Transform offset) const {
  offset.translation = stretch_ * glm::dvec3(offset.translation);
  if (!is_uniform_ && glm::determinant(directions_) > 0)
    offset.rotation = RotationInMetres(glm::dquat(offset.rotation));
  offset.scale = glm::vec3(1.0f);
  return offset;
}

Hitbox JointScale::ToMetres(Hitbox shape) const {
  const glm::dvec3 units = AxisLengths(stretch_ * glm::dmat3(ToMatrix(shape.offset)));
  // A rig file cannot give a shape a scale. So a shape whose own scale cancels a limb's stretch takes its thinnest
  // radius.
  const auto [least, most] = std::minmax({units.x, units.y, units.z});
  shape.radius = static_cast<float>(shape.radius * (shape.offset.scale == glm::vec3(1.0f) ? most : least));
  shape.offset = ToMetres(shape.offset);
  shape.half_extents = units * glm::dvec3(shape.half_extents);
  return shape;
}

}  // namespace posecast
