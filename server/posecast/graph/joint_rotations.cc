#include "posecast/graph/joint_rotations.h"

#include <algorithm>
#include <ranges>

#include "posecast/graph/angles.h"
#include "posecast/graph/opposed_joints.h"

namespace posecast::graph {
namespace {

// Lists the opposed joints, parents first. If the recipe works in model space, it needs all their ancestors too.
void ListJoints(const Recipe& recipe, const Skeleton& skeleton, JointSet chosen, std::vector<int>& joints) {
  const bool needs_ancestors = std::ranges::any_of(recipe.operations, [](const Operation& operation) {
    return operation.kind == Operation::Kind::kEnterModelSpace ||
           (operation.kind == Operation::Kind::kRotate && ((&operation)[-3].index & Operation::kInModelSpace) != 0);
  });
  joints.clear();
  for (int joint = skeleton.size() - 1; joint >= 0; --joint) {
    if (!chosen.Contains(joint)) continue;
    joints.push_back(joint);
    if (needs_ancestors && skeleton[joint].parent != kNoJoint) chosen.Add(skeleton[joint].parent);
  }
  std::ranges::reverse(joints);
}

// Follows the arc between two keys with the first terms of the kernels' polynomial.
glm::dquat SampleRotation(const Skeleton& skeleton, const Clip& clip, Clip::Position at, int joint) {
  const auto& [row, numbers] = clip.rotations();
  if (joint >= row) return clip.Key(skeleton, 0, joint).rotation;
  const auto rotation_at = [row](const int16_t* column) {
    return glm::dquat(column[3 * row], column[0], column[row], column[2 * row]) * (1.0 / Clip::kRotationUnit);
  };
  const glm::dquat from = rotation_at(&numbers[at.key * 4 * row + joint]);
  const glm::dquat to = rotation_at(&numbers[(at.key + 1) * 4 * row + joint]);
  const double bend = glm::dot(from, to) - 1;
  const auto weight = [bend](double t) {
    return t * (1 + (t * t - 1) * (1.0 / 3) * bend * (1 + (t * t - 4) * 0.1 * bend));
  };
  return from * weight(1 - double{at.fraction}) + to * weight(at.fraction);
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

  glm::dquat Resolve(const Operation& operation, JointMix mix) const {
    for (size_t i = 0; i < mix.count; ++i) {
      if (mix.weights[i] >= 1) return mix.rotations[i];
    }
    for (size_t i = 1; i < mix.count; ++i) mix.rotations[i] = WithSignOf(mix.rotations[0], mix.rotations[i]);
    const std::optional<glm::dquat> ruled = rule_(&operation - recipe_.operations.data(), mix);
    return ruled ? *ruled : mix.Sum();
  }

  void Mix(const Operation& operation) {
    const size_t popped = -operation.stack_change();
    for (size_t slot = 0; slot < joints_.size(); ++slot) {
      const JointMix mix = InputsOf(operation, slot);
      const glm::dquat result = Resolve(operation, mix);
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
    if (!std::ranges::binary_search(joints_, int{operation.index})) return;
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
    rotation = Resolve(operation, {operation.index, 2, {rotation, wanted}, {1 - weight, weight}});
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
  const double length = glm::length(sum);
  return length > 0 ? sum * (1 / length) : rotations[0];
}

void RunJointRotations(const Recipe& recipe, const Skeleton& skeleton, MixRule rule) {
  const JointSet opposed = FindOpposedJoints(recipe, skeleton);
  if (opposed.empty()) return;
  thread_local std::vector<int> joints;
  thread_local std::vector<glm::dquat> storage;
  ListJoints(recipe, skeleton, opposed, joints);
  RotationStack stack(recipe, skeleton, joints, rule, storage);
  for (const Operation& operation : recipe.operations) stack.Run(operation);
}

}  // namespace posecast::graph
