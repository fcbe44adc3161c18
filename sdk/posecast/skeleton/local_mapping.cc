#include "posecast/skeleton/local_mapping.h"

#include <algorithm>
#include <cmath>

namespace posecast::internal {
namespace {

// The relative error that is put down to rounding. It is a hundredth of a millimetre in a metre.
constexpr float kRounding = 1e-5f;

bool IsEven(const glm::vec3& scale) {
  return std::abs(scale.y - scale.x) + std::abs(scale.z - scale.x) <= kRounding * std::abs(scale.x);
}

// Returns `child` in the space of the parent of `parent`, which must have an even scale.
Transform Compose(const Transform& parent, const Transform& child) {
  return {parent.translation + parent.rotation * (parent.scale.x * child.translation), parent.rotation * child.rotation,
          parent.scale.x * child.scale};
}

// Returns a matrix as a transform with an even scale, which is negative for a mirror, or nothing if it is not one.
std::optional<Transform> ToSimilarity(const glm::dmat4& matrix) {
  const double scale = std::cbrt(glm::determinant(glm::dmat3(matrix)));
  const glm::dmat3 axes = glm::dmat3(matrix) / scale;
  const glm::dquat rotation = glm::normalize(glm::quat_cast(axes));
  const glm::dmat3 rotated = glm::mat3_cast(rotation);
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_near = glm::distance(axes[axis], rotated[axis]) <= kRounding;  // This is false for a NaN.
    if (!is_near) return std::nullopt;
  }
  return Transform{glm::vec3(matrix[3]), glm::quat(rotation), glm::vec3(static_cast<float>(scale))};
}

// Returns whether a transform is the identity, to within a tenth of the rounding for a bone of this length.
bool IsIdentity(const Transform& transform, float bone_length) {
  const glm::quat& q = transform.rotation;
  const float error = std::abs(transform.scale.x - 1) + 2 * glm::length(glm::vec3(q.x, q.y, q.z));
  return error <= kRounding / 10 && glm::length(transform.translation) <= kRounding * bone_length;
}

}  // namespace

std::optional<LocalMapping> LocalMapping::Create(const Skeleton& rig, std::span<const FittedJoint> joints,
                                                 const glm::mat4& root_parent) {
  LocalMapping mapping;
  // Each of the engine's joints is at a constant `frame` in the space of its `anchor`, which is one of the rig's.
  struct Anchored {
    int anchor = kNoJoint;
    glm::dmat4 frame{1.0};
  };
  std::vector<Anchored> anchored;
  for (const FittedJoint& joint : joints) {
    const Anchored above = joint.parent == kNoJoint ? Anchored{kNoJoint, root_parent} : anchored[joint.parent];
    Step step{.output = joint.output, .first_source = static_cast<int>(mapping.sources_.size()), .before = joint.rest};
    if (joint.rig_joint == kNoJoint) {
      anchored.push_back({above.anchor, above.frame * glm::dmat4(ToMatrix(joint.rest))});
      mapping.steps_.push_back(step);
      continue;
    }
    anchored.push_back({joint.rig_joint, glm::dmat4(glm::dmat3(joint.correction))});
    for (int source = joint.rig_joint; source != above.anchor; source = rig[source].parent, ++step.source_count) {
      if (source == kNoJoint) return std::nullopt;
      mapping.sources_.push_back(source);
    }
    std::reverse(mapping.sources_.begin() + step.first_source, mapping.sources_.end());

    const std::optional<Transform> before = ToSimilarity(glm::inverse(above.frame));
    const std::optional<Transform> after = ToSimilarity(anchored.back().frame);
    if (!before || !after) return std::nullopt;
    step.before = *before;
    step.before.translation += joint.offset;
    step.after = *after;
    const float length = glm::length(joint.rest.translation);
    step.is_copy = step.source_count == 1 && IsIdentity(step.before, length) && IsIdentity(step.after, length);
    if (!step.is_copy && !IsEven(joint.rest.scale)) return std::nullopt;
    mapping.steps_.push_back(step);
  }
  return mapping;
}

bool LocalMapping::Map(std::span<const Transform> pose, std::span<Transform> out) const {
  for (const Step& step : steps_) {
    if (step.is_copy) {
      out[step.output] = pose[sources_[step.first_source]];
      continue;
    }
    Transform local = step.before;
    for (const int source : std::span(sources_).subspan(step.first_source, step.source_count)) {
      if (!IsEven(pose[source].scale)) return false;
      local = Compose(local, pose[source]);
    }
    out[step.output] = step.source_count > 0 ? Compose(local, step.after) : local;
  }
  return true;
}

}  // namespace posecast::internal
