#include "posecast/graph/joint_rotations.h"

#include <algorithm>
#include <ranges>

#include "posecast/graph/angles.h"
#include "posecast/rig/clip_extent.h"

namespace posecast::graph {
namespace {

// Lists the joints on which the recipe's poses may be opposed, with all their ancestors, parents first.
void ChooseJoints(const Recipe& recipe, const Skeleton& skeleton, std::vector<int>& joints) {
  thread_local std::vector<const ClipExtent*> clips;
  thread_local std::vector<bool> is_chosen;
  clips.clear();
  is_chosen.assign(skeleton.size(), false);
  joints.clear();
  bool has_any = false;
  bool mixes_in_model_space = false;
  for (const auto& [kind, library, index, value] : recipe.operations) {
    if (kind == Operation::Kind::kRotate) is_chosen[index] = has_any = true;
    mixes_in_model_space |= kind == Operation::Kind::kEnterModelSpace;
    if (kind != Operation::Kind::kSample) continue;
    const ClipExtent* clip = recipe.libraries[library]->extents[index];
    if (std::ranges::find(clips, clip) == clips.end()) clips.push_back(clip);
  }
  if (!MarkOpposedJoints(skeleton, clips, is_chosen) && !has_any) return;

  // In model space, a joint turns with all those above it.
  for (int joint = 0; mixes_in_model_space && joint < skeleton.size(); ++joint) {
    if (skeleton[joint].parent != kNoJoint && is_chosen[skeleton[joint].parent]) is_chosen[joint] = true;
  }
  for (int joint = skeleton.size() - 1; joint >= 0; --joint) {
    if (!is_chosen[joint]) continue;
    joints.push_back(joint);
    if (skeleton[joint].parent != kNoJoint) is_chosen[skeleton[joint].parent] = true;
  }
  std::ranges::reverse(joints);
}

// Follows the arc between two keys with the same polynomial as the kernels.
glm::dquat SampleRotation(const Skeleton& skeleton, const Clip& clip, Clip::Position at, int joint) {
  const glm::dquat from = clip.Key(skeleton, at.key, joint).rotation;
  if (joint >= clip.rotations().joints) return from;
  const glm::dquat to = clip.Key(skeleton, at.key + 1, joint).rotation;
  const double bend = glm::dot(from, to) - 1;
  const auto weight = [bend](double t) {
    return t * (1 + (t * t - 1) / 3 * bend * (1 + (t * t - 4) / 10 * bend * (1 + (t * t - 9) / 21 * bend)));
  };
  return glm::normalize(from * weight(1 - double{at.fraction}) + to * weight(at.fraction));
}

// A stack of poses, each of which has only the rotations of the chosen joints.
class RotationStack {
 public:
  RotationStack(const Recipe& recipe, const Skeleton& skeleton, std::span<const int> joints, MixRule rule,
                std::vector<glm::dquat>& storage)
      : recipe_(recipe), skeleton_(skeleton), joints_(joints), rule_(rule), rotations_(storage) {
    rotations_.clear();
  }

  void Run(const Operation& operation) {
    switch (operation.kind) {
      using enum Operation::Kind;
      case kRest:
        for (const int joint : joints_) rotations_.emplace_back(skeleton_[joint].rest.rotation);
        return;
      case kSample:
        return Sample(recipe_.clip(operation), operation.value);
      case kMix:
      case kMixThree:
      case kAdd:
        return Mix(operation);
      case kEnterModelSpace:
        return EnterModelSpace();
      case kLeaveModelSpace:
        return LeaveModelSpace();
      case kRotate:
        return Rotate(operation);
      default:
        return;
    }
  }

 private:
  // `depth` is 0 for the pose on top, and `slot` is an index in `joints_`.
  glm::dquat& At(size_t depth, size_t slot) {
    return rotations_[rotations_.size() - (depth + 1) * joints_.size() + slot];
  }
  glm::dquat& TopOf(int joint) { return At(0, std::ranges::lower_bound(joints_, joint) - joints_.begin()); }

  void Sample(const Clip& clip, float time) {
    const Clip::Position at = clip.Locate(time);
    for (const int joint : joints_) rotations_.push_back(SampleRotation(skeleton_, clip, at, joint));
  }

  double ShareOf(const Operation& mix, int joint) const {
    if (mix.index == Operation::kNone) return mix.value;
    const double own = (*recipe_.mask(mix))[joint];
    const Operation& before = (&mix)[-1];
    if (before.kind != Operation::Kind::kBlendMask) return mix.value * own;
    return mix.value * (own + ((*recipe_.mask(before))[joint] - own) * before.value);
  }

  JointMix InputsOf(const Operation& mix, size_t slot) {
    const int joint = joints_[slot];
    if (mix.kind == Operation::Kind::kMixThree) {
      const double middle = (&mix)[-1].value;
      return {joint,
              3,
              {At(2, slot), At(1, slot), At(0, slot)},
              {std::max(1 - middle - mix.value, 0.0), middle, mix.value}};
    }
    const double share = std::clamp(ShareOf(mix, joint), 0.0, 1.0);
    const size_t first = mix.kind == Operation::Kind::kAdd ? 0 : 1;
    return {joint, 2, {At(first, slot), At(1 - first, slot)}, {1 - share, share}};
  }

  void Mix(const Operation& operation) {
    const size_t popped = -operation.stack_change();
    for (size_t slot = 0; slot < joints_.size(); ++slot) {
      JointMix mix = InputsOf(operation, slot);
      for (size_t i = 1; i < mix.count; ++i) mix.rotations[i] = WithSignOf(mix.rotations[0], mix.rotations[i]);
      const bool is_partial = std::ranges::max(mix.weights) < 1;
      const std::optional<glm::dquat> ruled =
          is_partial ? rule_(&operation - recipe_.operations.data(), mix) : std::nullopt;
      const glm::dquat result = ruled ? *ruled : mix.Sum();
      glm::dquat& out = At(popped, slot);
      out = operation.kind == Operation::Kind::kAdd ? out * glm::conjugate(mix.rotations[0]) * result : result;
    }
    rotations_.resize(rotations_.size() - popped * joints_.size());
  }

  // As in the kernels, a pose in model space holds the inverse of each rotation.
  void EnterModelSpace() {
    for (const int joint : joints_) {
      glm::dquat& rotation = TopOf(joint) = glm::conjugate(TopOf(joint));
      if (skeleton_[joint].parent != kNoJoint) rotation *= TopOf(skeleton_[joint].parent);
    }
  }

  void LeaveModelSpace() {
    for (const int joint : std::views::reverse(joints_)) {
      glm::dquat& rotation = TopOf(joint) = glm::conjugate(TopOf(joint));
      if (skeleton_[joint].parent != kNoJoint) rotation = TopOf(skeleton_[joint].parent) * rotation;
    }
  }

  void Rotate(const Operation& operation) {
    const Operation* arguments = &operation - 3;
    const glm::dquat given = RotationOf({arguments[0].value, arguments[1].value, arguments[2].value});
    const bool replaces = (arguments->index & Operation::kReplace) != 0;
    glm::dquat& rotation = TopOf(operation.index);
    glm::dquat wanted = replaces ? given : rotation * given;
    if ((arguments->index & Operation::kInModelSpace) != 0) {
      glm::dquat space(1, 0, 0, 0);
      for (int joint = skeleton_[operation.index].parent; joint != kNoJoint; joint = skeleton_[joint].parent)
        space = TopOf(joint) * space;
      wanted = glm::conjugate(space) * (replaces ? given : given * space * rotation);
    }
    const double weight = operation.value;
    rotation = JointMix{operation.index, 2, {rotation, WithSignOf(rotation, wanted)}, {1 - weight, weight}}.Sum();
  }

  const Recipe& recipe_;
  const Skeleton& skeleton_;
  std::span<const int> joints_;
  MixRule rule_;
  std::vector<glm::dquat>& rotations_;
};

}  // namespace

glm::dquat JointMix::Sum() const {
  glm::dquat sum(0, 0, 0, 0);
  for (size_t i = 0; i < count; ++i) sum += rotations[i] * weights[i];
  return glm::normalize(sum);
}

void RunJointRotations(const Recipe& recipe, const Skeleton& skeleton, MixRule rule) {
  thread_local std::vector<int> joints;
  thread_local std::vector<glm::dquat> storage;
  ChooseJoints(recipe, skeleton, joints);
  if (joints.empty()) return;
  RotationStack stack(recipe, skeleton, joints, rule, storage);
  for (const Operation& operation : recipe.operations) stack.Run(operation);
}

}  // namespace posecast::graph
