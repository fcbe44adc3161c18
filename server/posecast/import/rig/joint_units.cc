#include "posecast/import/rig/joint_units.h"

#include <algorithm>
#include <cmath>

#include "posecast/import/body/body_parts.h"
#include "posecast/import/model/model.h"

namespace posecast {
namespace {

constexpr double kScaleNoise = 1e-4;
constexpr float kMostStretch = 4;

bool IsEvenScale(const glm::dmat3& matrix, double scale) {
  const glm::dmat3 difference = matrix - glm::dmat3(scale);
  return glm::length(difference[0]) + glm::length(difference[1]) + glm::length(difference[2]) <= kScaleNoise * scale;
}

glm::dvec3 AxisLengths(const glm::dmat3& matrix) {
  return {glm::length(matrix[0]), glm::length(matrix[1]), glm::length(matrix[2])};
}

float LargestFactor(const glm::vec3& scale) {
  return std::max({std::abs(scale.x), std::abs(scale.y), std::abs(scale.z)});
}

// Returns the joints whose scale is that of the whole body: the hips, or else the first fork, and all above.
std::vector<bool> JointsThatCarryTheBody(const Skeleton& skeleton) {
  const auto joints = skeleton.joints();
  int fork = MainRoot(skeleton);
  while (std::ranges::count(joints, fork, &Joint::parent) == 1)
    fork = static_cast<int>(std::ranges::find(joints, fork, &Joint::parent) - joints.begin());
  if (std::ranges::count(joints, fork, &Joint::parent) == 0) fork = MainRoot(skeleton);
  std::vector<bool> carries(skeleton.size());
  for (int joint : {fork, BodyParts::Of(skeleton).hips}) {
    for (; joint != kNoJoint; joint = skeleton[joint].parent) carries[joint] = true;
  }
  return carries;
}

// Returns the joint's rest scale; or if that hides it, the largest scale that a clip gives it.
glm::vec3 ScaleWhenShown(const Rig& rig, int joint) {
  const glm::vec3 rest = rig.skeleton()[joint].rest.scale;
  if (LargestFactor(rest) * kMostStretch > 1) return rest;
  glm::vec3 largest = rest;
  for (const RigClip& clip : rig.clips) {
    for (size_t key = 0; key < clip.keys->key_count() && joint < clip.keys->scales().joints; ++key)
      largest = std::ranges::max(largest, clip.keys->Key(rig.skeleton(), key, joint).scale, {}, LargestFactor);
  }
  return LargestFactor(largest) > kMostStretch * LargestFactor(rest) ? largest : rest;
}

}  // namespace

JointScale::JointScale(const glm::dmat3& axes) {
  const double volume = glm::determinant(axes);
  if (!std::isnormal(volume)) return;
  directions_ = glm::mat3_cast(glm::normalize(glm::dquat(Decompose(glm::mat4(axes)).rotation)));
  if (volume < 0) directions_[0] = -directions_[0];
  stretch_ = glm::transpose(directions_) * axes;
  const double mean = metres_per_unit();
  is_even_ = IsEvenScale(stretch_, mean);
  if (is_even_) stretch_ = glm::dmat3(std::abs(mean - 1) <= kScaleNoise ? 1 : mean);
}

double JointScale::metres_per_unit() const { return glm::dot(AxisLengths(stretch_), glm::dvec3(1.0)) / 3; }

glm::dquat JointScale::RotationInMetres(const glm::dquat& rotation) const {
  const glm::dquat in_model(Decompose(glm::mat4(directions_ * stretch_ * glm::mat3_cast(rotation))).rotation);
  return glm::conjugate(glm::dquat(Decompose(glm::mat4(directions_)).rotation)) * in_model;
}

Transform JointScale::ToJointSpace(Transform offset) const {
  if (is_metre()) return offset;
  offset.translation = glm::inverse(stretch_) * glm::dvec3(offset.translation);
  if (is_even_ || glm::determinant(directions_) < 0) return offset;
  // An uneven scale skews a rotation, so this searches for the one that is skewed into the rotation that is wanted.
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
  if (!is_even_) {
    // The offset's own scale evens out the joint's. It never enlarges, since bounds on hitboxes leave it out.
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
  if (!is_even_ && glm::determinant(directions_) > 0) offset.rotation = RotationInMetres(glm::dquat(offset.rotation));
  offset.scale = glm::vec3(1.0f);
  return offset;
}

Hitbox JointScale::ToMetres(Hitbox shape) const {
  const glm::dvec3 units = AxisLengths(stretch_ * glm::dmat3(ToMatrix(shape.offset)));
  // A shape whose own scale evens out a stretched limb's must be as thin as its thinnest side to do without that.
  const auto [least, most] = std::minmax({units.x, units.y, units.z});
  shape.radius = static_cast<float>(shape.radius * (shape.offset.scale == glm::vec3(1.0f) ? most : least));
  shape.offset = ToMetres(shape.offset);
  shape.half_extents = units * glm::dvec3(shape.half_extents);
  return shape;
}

std::vector<JointScale> JointUnitsOf(const Rig& rig) {
  const Skeleton& skeleton = rig.skeleton();
  if (skeleton.size() == 0) return {};
  const std::vector<bool> carries_body = JointsThatCarryTheBody(skeleton);
  const std::vector<glm::mat4> rest = RestMatrices(skeleton);
  std::vector<glm::dmat3> axes(skeleton.size());
  std::vector<JointScale> units(skeleton.size());
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const int parent = skeleton[joint].parent;
    Transform local = skeleton[joint].rest;
    if (!carries_body[joint]) {
      local.scale = ScaleWhenShown(rig, joint);
      const float factor = LargestFactor(local.scale);
      if (parent != kNoJoint && factor < kMostStretch && factor * kMostStretch > 1)
        local.scale = glm::sign(local.scale);
    }
    axes[joint] = (parent != kNoJoint ? axes[parent] : glm::dmat3(1.0)) * glm::dmat3(ToMatrix(local));
    // A joint may undo the scale above it, as Maya's scale compensation does.
    if (local.scale != skeleton[joint].rest.scale && JointScale(glm::dmat3(rest[joint])).is_metre() &&
        ScaleWhenShown(rig, joint) == skeleton[joint].rest.scale)
      axes[joint] = glm::dmat3(rest[joint]);
    units[joint] = JointScale(axes[joint]);
  }
  return units;
}

}  // namespace posecast
