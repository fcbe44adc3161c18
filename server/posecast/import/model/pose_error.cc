#include "posecast/import/model/pose_error.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "posecast/base/assert.h"

namespace posecast {
namespace {

double Square(const glm::dvec3& vector) { return glm::dot(vector, vector); }

double LongestAxisSquared(const glm::dmat4x3& matrix) {
  return std::max({Square(matrix[0]), Square(matrix[1]), Square(matrix[2])});
}

}  // namespace

PoseError::PoseError(const Skeleton& skeleton) : skeleton_(skeleton) {
  std::vector<Transform> rest;
  for (const Joint& joint : skeleton.joints()) rest.push_back(joint.rest);
  ComputeModelMatrices(rest, source_);

  glm::dvec3 lowest(std::numeric_limits<double>::max());
  glm::dvec3 highest = -lowest;
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    rest_scales_.push_back(std::sqrt(LongestAxisSquared(source_[joint])));
    if (skeleton[joint].hidden) continue;
    lowest = glm::min(lowest, source_[joint][3]);
    highest = glm::max(highest, source_[joint][3]);
  }
  if (const double diagonal = glm::distance(lowest, highest); std::isfinite(diagonal) && diagonal > 1e-4) {
    extent_ = diagonal;
  }
}

double PoseError::tolerance() const { return std::clamp(0.0005, 1e-4 * extent_, 2.5e-4 * extent_); }

double PoseError::Between(std::span<const Transform> source, std::span<const Transform> copy) {
  ComputeModelMatrices(source, source_);
  ComputeModelMatrices(copy, copy_);
  double worst = 0;
  for (int joint = 0; joint < skeleton_.size(); ++joint) {
    const glm::dmat4x3 difference = copy_[joint] - source_[joint];
    // The points around a joint come closer when it shrinks, but do not move out when it grows.
    const double unit = std::max(std::sqrt(LongestAxisSquared(source_[joint])), rest_scales_[joint]);
    for (int axis = 0; axis < 3; ++axis) {
      const glm::dvec3 around = unit > 0 ? difference[axis] * (probe_distance() / unit) : glm::dvec3(0.0);
      worst = std::max({worst, Square(difference[3] + around), Square(difference[3] - around)});
    }
  }
  return std::sqrt(worst);
}

void PoseError::ComputeModelMatrices(std::span<const Transform> pose, std::vector<glm::dmat4x3>& model) const {
  POSECAST_ASSERT(std::ssize(pose) == skeleton_.size());
  model.resize(pose.size());
  for (int joint = 0; joint < skeleton_.size(); ++joint) {
    const Transform& local = pose[joint];
    if (skeleton_[joint].parent == kNoJoint) {
      model[joint] = glm::dmat4x3(ToMatrix(local));
      continue;
    }
    // This is parent * ToMatrix(local), a column at a time, which is faster than building the matrices in between.
    const glm::dmat4x3& parent = model[skeleton_[joint].parent];
    const auto in_model = [&](const glm::dvec3& v) { return parent[0] * v.x + parent[1] * v.y + parent[2] * v.z; };
    const glm::mat3 axes = glm::mat3_cast(local.rotation);
    for (int axis = 0; axis < 3; ++axis) model[joint][axis] = in_model(axes[axis] * local.scale[axis]);
    model[joint][3] = in_model(local.translation) + parent[3];
  }
}

}  // namespace posecast
