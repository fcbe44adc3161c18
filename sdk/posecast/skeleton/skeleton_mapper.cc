// A joint's motion from rest is the same for both skeletons, whatever axes each gave the joint. So in the rig's model
// space, the engine's joint is the rig's joint times a constant correction. Map() finds each local transform against
// the parent as the engine will really have it, so that what a transform cannot hold, such as shear, moves no child.
#include "posecast/skeleton/skeleton_mapper.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <absl/strings/str_cat.h>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/skeleton/engine_skeleton.h"
#include "posecast/skeleton/joint_matching.h"
#include "posecast/skeleton/rest_pose_fit.h"

namespace posecast {
namespace {

// A joint's last child takes over its slot, and any other child has under half of its joints. So a skeleton needs no
// more slots than its size has bits.
constexpr int kFrameSlots = 32;
// An axis that is this much shorter than another has been scaled to nothing, and its direction is only rounding error.
constexpr float kFlatRatio = 1e-5f;

// One of the engine's joints, posed, in the rig's model space.
struct JointFrame {
  void SetAxes(const glm::mat3& new_axes) {
    const auto squared_norm = [](const glm::mat3& m) {
      return glm::dot(m[0], m[0]) + glm::dot(m[1], m[1]) + glm::dot(m[2], m[2]);
    };
    axes = new_axes;
    inverse_axes = glm::inverse(new_axes);
    // The comparison is also false for the infinities and NaNs of a singular matrix's inverse.
    has_inverse = squared_norm(axes) * squared_norm(inverse_axes) < 1 / (kFlatRatio * kFlatRatio);
  }

  glm::mat3 axes;
  glm::mat3 inverse_axes;
  glm::vec3 position;
  glm::vec3 rig_position;  // Where the joint would be if no joint were misplaced.
  bool has_inverse;
};

// Completes a rotation from the axes that have a length. The longest axis must be a unit vector.
void RestoreFlatAxes(glm::mat3& axes, const glm::vec3& lengths, float flat_length) {
  const int first = lengths.x >= std::max(lengths.y, lengths.z) ? 0 : lengths.y >= lengths.z ? 1 : 2;
  const int second = (first + 1) % 3;
  const int third = (first + 2) % 3;
  glm::vec3 normal(0.0f);
  if (lengths[second] > flat_length) normal = glm::cross(axes[first], axes[second]);
  if (lengths[third] > flat_length) normal = axes[third] - axes[first] * glm::dot(axes[first], axes[third]);
  if (glm::length(normal) < kFlatRatio)
    normal = glm::cross(axes[first], std::abs(axes[first].x) < 0.5f ? glm::vec3(1, 0, 0) : glm::vec3(0, 1, 0));
  axes[third] = glm::normalize(normal);
  axes[second] = glm::cross(axes[third], axes[first]);
}

// Splits a matrix into a rotation and a scale. Unlike Decompose(), it keeps the signs that `rest` has, and the rotation
// of a joint that is scaled flat.
Transform DecomposeLike(const Transform& rest, glm::mat3 axes, const glm::vec3& translation) {
  const glm::vec3 lengths(glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2]));
  const float flat_length = kFlatRatio * std::max({lengths.x, lengths.y, lengths.z});
  if (flat_length == 0) return {translation, rest.rotation, glm::vec3(0.0f)};
  glm::vec3 scale;
  for (int axis = 0; axis < 3; ++axis) {
    scale[axis] = std::copysign(lengths[axis], rest.scale[axis]);
    if (lengths[axis] > flat_length) axes[axis] *= 1 / scale[axis];
  }
  if (std::min({lengths.x, lengths.y, lengths.z}) <= flat_length) {
    RestoreFlatAxes(axes, lengths, flat_length);
  } else if (glm::determinant(axes) < 0) {
    axes[0] = -axes[0];
    scale.x = -scale.x;
  }
  const glm::quat rotation = glm::normalize(glm::quat_cast(axes));
  return {translation, glm::dot(rotation, rest.rotation) < 0 ? -rotation : rotation, scale};
}

// Returns a rest transform as a matrix that has an inverse. A scale of 0 hides a prop at rest, and counts as 1.
glm::dmat4 ToInvertibleMatrix(const Transform& rest) {
  glm::dmat4 matrix = glm::mat4_cast(glm::normalize(glm::dquat(rest.rotation)));
  for (int axis = 0; axis < 3; ++axis) matrix[axis] *= rest.scale[axis] == 0 ? 1.0 : rest.scale[axis];
  matrix[3] = glm::dvec4(rest.translation, 1);
  return matrix;
}

// Returns each joint's rest matrix in the space that `root_parent` is in. `owner` names the skeleton in an error.
absl::StatusOr<std::vector<glm::dmat4>> RestMatrices(const Skeleton& skeleton, const glm::dmat4& root_parent,
                                                     const char* owner) {
  constexpr double kLimit = 1e18;  // The square of any larger length would not fit in a float.
  std::vector<glm::dmat4> matrices(skeleton.size());
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const int parent = skeleton[joint].parent;
    matrices[joint] = (parent == kNoJoint ? root_parent : matrices[parent]) * ToInvertibleMatrix(skeleton[joint].rest);
    bool is_usable = std::isnormal(glm::determinant(glm::dmat3(matrices[joint])));
    for (int column = 0; column < 4; ++column) is_usable &= glm::length(matrices[joint][column]) < kLimit;
    if (!is_usable) {
      return absl::InvalidArgumentError(absl::StrCat("the rest pose of the ", owner, "'s joint ",
                                                     internal::ListJoints(skeleton, {&joint, 1}),
                                                     " is not finite, or is too large or too small to work with"));
    }
  }
  return matrices;
}

absl::Status CheckMapperOptions(const SkeletonMapperOptions& options) {
  const glm::dmat3 products = glm::transpose(options.axes) * options.axes;
  bool is_similarity = std::isnormal(static_cast<float>(products[0][0]));
  for (int axis = 0; axis < 3; ++axis)
    is_similarity = is_similarity && glm::distance(products[axis] / products[0][0], glm::dmat3(1.0)[axis]) < 1e-5;
  if (!is_similarity)
    return absl::InvalidArgumentError("the columns of 'axes' must be at right angles, and of one length that is not 0");
  const glm::vec3& scale = options.root_parent.scale;
  if (!internal::IsValidTransform(options.root_parent) || scale.x == 0 || scale.y == 0 || scale.z == 0)
    return absl::InvalidArgumentError("'root_parent' must be finite, with a rotation and a scale that are not 0");
  return absl::OkStatus();
}

glm::dvec3 PositionOf(const glm::dmat4& matrix) { return matrix[3]; }

// Returns how far apart two rest positions may be and still agree: a millimetre, or a thousandth of a smaller rig. It
// is always well above the rounding of a float.
double RestTolerance(std::span<const glm::dmat4> rest) {
  double size = 0;
  double reach = 0;
  for (const glm::dmat4& joint : rest) {
    size = std::max(size, glm::distance(PositionOf(joint), PositionOf(rest.front())));
    reach = std::max(reach, glm::length(PositionOf(joint)));
  }
  return std::max({1e-3 * std::min(size, 1.0), 1e-5 * reach, 1e-6});
}

}  // namespace

// Works out a mapper's steps and reports. Here the engine's joints are numbered in their sorted order.
class SkeletonMapper::Builder {
 public:
  Builder(const Skeleton& rig, const internal::EngineSkeleton& engine, const SkeletonMapperOptions& options)
      : rig_(rig),
        engine_(engine.skeleton),
        given_index_(engine.given_index),
        axes_(options.axes),
        root_parent_(ToInvertibleMatrix(options.root_parent)),
        matcher_(rig, engine.skeleton) {}

  absl::StatusOr<SkeletonMapper> Build() && {
    POSECAST_ASSIGN(rig_rest_, RestMatrices(rig_, glm::dmat4(1.0), "rig"));
    POSECAST_ASSIGN(engine_rest_, RestMatrices(engine_, root_parent_, "engine"));
    tolerance_ = RestTolerance(rig_rest_);
    Fit();
    POSECAST_TRY(matcher_.Settle([this](int joint, int rig_joint) { return Coincide(joint, rig_joint); }));
    WriteSteps();
    AssignSlots();
    PlanLocalMapping();
    WriteReport();
    return std::move(mapper_);
  }

 private:
  bool Coincide(int joint, int rig_joint) const {
    return glm::distance(PositionOf(engine_rest_[joint]), PositionOf(rig_rest_[rig_joint])) <= tolerance_;
  }

  bool IsMisplaced(int joint) const {
    const int rig_joint = matcher_.rig_joints()[joint];
    return rig_joint != kNoJoint && !Coincide(joint, rig_joint);
  }

  // Fits the two rest poses, and brings the engine's into the rig's model space.
  void Fit() {
    std::vector<internal::RestPoint> points;
    double total_weight = 0;
    for (int rig_joint = 0; rig_joint < rig_.size(); ++rig_joint) {
      const int joint = matcher_.engine_joints()[rig_joint];
      if (joint == kNoJoint || rig_[rig_joint].hidden) continue;
      const glm::dvec3 position = PositionOf(rig_rest_[rig_joint]);
      const int parent = rig_[rig_joint].parent;
      const double length = parent == kNoJoint ? 0 : glm::distance(position, PositionOf(rig_rest_[parent]));
      points.push_back({position, PositionOf(engine_rest_[joint]), length + tolerance_});
      total_weight += points.back().weight;
    }
    // One distant joint, such as a camera's, must not outweigh the body.
    for (internal::RestPoint& point : points) point.weight = std::min(point.weight, 4 * total_weight / points.size());

    const internal::RestPoseFit fit = internal::FitRestPose(points, {axes_, PositionOf(root_parent_), tolerance_});
    const glm::dmat4 to_rig = glm::inverse(fit.matrix);
    for (glm::dmat4& matrix : engine_rest_) matrix = to_rig * matrix;
    mapper_.fit_ = fit.matrix;
    mapper_.is_fit_determined_ = fit.is_determined;
    mapper_.root_correction_ = glm::dmat4(axes_) * to_rig;
  }

  void WriteSteps() {
    const glm::dmat4 top = glm::dmat4(glm::inverse(axes_)) * root_parent_;
    const glm::dmat4 root_change = glm::inverse(root_parent_) * mapper_.root_correction_ * root_parent_;
    mapper_.root_parent_ = top;
    mapper_.rig_size_ = rig_.size();
    // These hold each joint's JointFrame::rig_position at rest, and whether misplacement has moved the joint from it.
    std::vector<glm::dvec3> rig_positions(engine_.size());
    std::vector<bool> is_displaced(engine_.size());
    for (int joint = 0; joint < engine_.size(); ++joint) {
      const int parent = engine_[joint].parent;
      const bool is_root = parent == kNoJoint;
      const glm::dmat4& above = is_root ? top : engine_rest_[parent];
      const glm::dvec3 rig_above = is_root ? PositionOf(top) : rig_positions[parent];
      const bool is_below_displaced = !is_root && is_displaced[parent];
      Step step{
          .engine_joint = given_index_[joint], .rig_joint = matcher_.rig_joints()[joint], .rest = engine_[joint].rest};
      if (is_root) {
        const glm::dmat4 corrected = root_change * glm::dmat4(ToMatrix(step.rest));
        step.rest = DecomposeLike(step.rest, glm::dmat3(corrected), PositionOf(corrected));
      }
      if (step.rig_joint == kNoJoint) {
        rig_positions[joint] = rig_above + PositionOf(engine_rest_[joint]) - PositionOf(above);
        is_displaced[joint] = is_below_displaced;
      } else {
        rig_positions[joint] = PositionOf(rig_rest_[step.rig_joint]);
        is_displaced[joint] = IsMisplaced(joint);
        step.returns_to_rig = is_below_displaced && !is_displaced[joint];
        step.correction = glm::inverse(glm::dmat3(rig_rest_[step.rig_joint])) * glm::dmat3(engine_rest_[joint]);
        const glm::dvec3 bone = rig_positions[joint] - (step.returns_to_rig ? PositionOf(above) : rig_above);
        step.offset = glm::dvec3(step.rest.translation) - glm::inverse(glm::dmat3(above)) * bone;
      }
      mapper_.steps_.push_back(step);
    }
  }

  void AssignSlots() {
    // These are indexed by the parent plus 1, so that entry 0 is for the roots' parent, which starts in slot 0.
    std::vector<int> last_child(engine_.size() + 1, kNoJoint);
    std::vector<int> slots(engine_.size() + 1, 0);
    for (int joint = 0; joint < engine_.size(); ++joint) last_child[engine_[joint].parent + 1] = joint;
    for (int joint = 0; joint < engine_.size(); ++joint) {
      const int above = engine_[joint].parent + 1;
      slots[joint + 1] = slots[above] + (last_child[above] == joint ? 0 : 1);
      POSECAST_ASSERT(slots[joint + 1] < kFrameSlots);
      mapper_.steps_[joint].parent_slot = slots[above];
      if (last_child[joint + 1] != kNoJoint) mapper_.steps_[joint].slot = slots[joint + 1];
    }
  }

  void PlanLocalMapping() {
    std::vector<internal::LocalMapping::FittedJoint> joints;
    for (int joint = 0; joint < engine_.size(); ++joint) {
      const Step& step = mapper_.steps_[joint];
      // Such a joint's place depends on the poses of all the misplaced joints above it.
      if (step.returns_to_rig) return;
      joints.push_back(
          {step.engine_joint, engine_[joint].parent, step.rig_joint, step.rest, step.correction, step.offset});
    }
    mapper_.local_mapping_ = internal::LocalMapping::Create(rig_, joints, mapper_.root_parent_);
  }

  void WriteReport() {
    std::vector<int> sorted_index(engine_.size());
    for (int joint = 0; joint < engine_.size(); ++joint) sorted_index[given_index_[joint]] = joint;
    std::vector<int> unmatched;
    std::vector<int> misplaced;
    for (const int joint : sorted_index) {
      mapper_.rig_joints_.push_back(matcher_.rig_joints()[joint]);
      if (matcher_.rig_joints()[joint] == kNoJoint) unmatched.push_back(joint);
      if (IsMisplaced(joint)) misplaced.push_back(joint);
    }
    for (const int joint : unmatched) mapper_.unmatched_joints_.push_back(given_index_[joint]);
    for (const int joint : misplaced) mapper_.misplaced_joints_.push_back(given_index_[joint]);
    for (int joint = 0; joint < rig_.size(); ++joint) {
      if (matcher_.engine_joints()[joint] == kNoJoint && !rig_[joint].hidden) mapper_.missing_joints_.push_back(joint);
    }
    const auto add_line = [&](const char* what, const Skeleton& skeleton, std::span<const int> joints) {
      if (joints.empty()) return;
      absl::StrAppend(&mapper_.mismatches_, mapper_.mismatches_.empty() ? "" : "\n", what,
                      internal::ListJoints(skeleton, joints, joints.size()));
    };
    add_line("the rig lacks these joints, which keep their rest pose: ", engine_, unmatched);
    add_line("the engine lacks these joints: ", rig_, mapper_.missing_joints_);
    add_line("these joints rest somewhere else than the rig's: ", engine_, misplaced);
  }

  const Skeleton& rig_;
  const Skeleton& engine_;
  std::span<const int> given_index_;
  glm::dmat3 axes_;
  glm::dmat4 root_parent_;
  internal::JointMatcher matcher_;
  std::vector<glm::dmat4> rig_rest_;
  std::vector<glm::dmat4> engine_rest_;  // These are in the actor's space until Fit(), and then in the rig's.
  double tolerance_ = 0;
  SkeletonMapper mapper_;
};

absl::StatusOr<SkeletonMapper> SkeletonMapper::Create(const Skeleton& skeleton, std::span<const EngineJoint> joints,
                                                      const SkeletonMapperOptions& options) {
  if (skeleton.size() == 0) return absl::InvalidArgumentError("the rig has no joints");
  POSECAST_TRY(CheckMapperOptions(options));
  POSECAST_ASSIGN(const internal::EngineSkeleton engine, internal::ReadEngineSkeleton(joints));
  return Builder(skeleton, engine, options).Build();
}

bool SkeletonMapper::TryMapLocal(std::span<const Transform> local_pose, std::span<Transform> engine_local) const {
  return local_mapping_ && local_pose.size() == rig_size_ && engine_local.size() == steps_.size() &&
         local_mapping_->Map(local_pose, engine_local);
}

bool SkeletonMapper::Map(std::span<const glm::mat4> joint_matrices, std::span<Transform> engine_local) const {
  if (joint_matrices.size() != rig_size_ || engine_local.size() != steps_.size()) return false;
  std::array<JointFrame, kFrameSlots> frames;
  frames[0].SetAxes(glm::mat3(root_parent_));
  frames[0].position = frames[0].rig_position = root_parent_[3];
  for (const Step& step : steps_) {
    const JointFrame& parent = frames[step.parent_slot];
    Transform local = step.rest;
    glm::vec3 rig_position;
    if (step.rig_joint != kNoJoint && parent.has_inverse) {
      const glm::mat4& matrix = joint_matrices[step.rig_joint];
      rig_position = matrix[3];
      const glm::vec3 bone = rig_position - (step.returns_to_rig ? parent.position : parent.rig_position);
      local = DecomposeLike(step.rest, parent.inverse_axes * (glm::mat3(matrix) * step.correction),
                            parent.inverse_axes * bone + step.offset);
    } else {
      rig_position = parent.rig_position + parent.axes * local.translation;
    }
    engine_local[step.engine_joint] = local;
    if (step.slot < 0) continue;

    glm::mat3 axes = glm::mat3_cast(local.rotation);
    for (int axis = 0; axis < 3; ++axis) axes[axis] *= local.scale[axis];
    // This may be the parent's own slot, so the position is written before the axes that it needs.
    JointFrame& frame = frames[step.slot];
    frame.position = parent.position + parent.axes * local.translation;
    frame.rig_position = rig_position;
    frame.SetAxes(parent.axes * axes);
  }
  return true;
}

}  // namespace posecast
