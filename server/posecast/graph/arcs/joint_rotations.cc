#include "posecast/graph/arcs/joint_rotations.h"

#include <algorithm>
#include <ranges>

#include "posecast/base/per_thread.h"
#include "posecast/graph/arcs/angles.h"
#include "posecast/pose/exact_pose.h"

namespace posecast::graph {
namespace {

// Lists the chosen joints in `joints`, parents first. If the recipe works in model space, their ancestors are listed
// too.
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

// An interpreter for a recipe's operations, whose stack of poses holds only the rotations of `joints`.
class RotationStack {
 public:
  // Scratch buffers that are reused between runs, to avoid allocating.
  struct Storage {
    std::vector<glm::dquat> rotations;
    std::vector<size_t> columns;  // Each chosen joint's index in `joints_`, by its index in the skeleton.
  };

  RotationStack(const Recipe& recipe, const Skeleton& skeleton, std::span<const int> joints, const JointSet& watched,
                MixRule rule, Storage& storage)
      : recipe_(recipe), skeleton_(skeleton), joints_(joints), watched_(watched), rule_(rule), storage_(storage) {
    storage_.columns.resize(skeleton.size());
    for (size_t column = 0; column < joints.size(); ++column) storage_.columns[joints[column]] = column;
  }

  void Run(const Operation& operation) {
    switch (operation.kind) {
      using enum Operation::Kind;
      case kRest:
        Push();
        for (const int joint : joints_) TopOf(joint) = skeleton_[joint].rest.rotation;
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
      case kSetRotations:
        return SetRotations(operation);
      case kBlendMask:
      case kArgument:
      // The operation that follows reads these.
      case kTranslate:
      case kScale:
      case kResize:
      case kScaleMorph:
      case kAddMorph:
      // These turn no joint.
      case kTwoBoneIk:
      case kPole:
      case kPlaceFoot:
      case kLookAt:
      case kStride:
      case kLockFeet:
      case kAim:
        // These need the joints' positions, and are left out.
        return;
    }
  }

 private:
  // Returns a rotation on the stack. `depth` is 0 for the pose on top, and `column` is an index in `joints_`.
  glm::dquat& At(size_t depth, size_t column) {
    return storage_.rotations[(poses_ - depth - 1) * joints_.size() + column];
  }
  // Returns the rotation of `joint` in the pose on top of the stack.
  glm::dquat& TopOf(int joint) { return At(0, storage_.columns[joint]); }

  // Pushes a pose, whose rotations the caller must fill in.
  void Push() { storage_.rotations.resize(std::max(storage_.rotations.size(), ++poses_ * joints_.size())); }

  // Pushes the pose of `clip` at `time`.
  void Sample(const Clip& clip, float time) {
    const Clip::Position at = clip.Locate(time);
    Push();
    glm::dquat* out = &At(0, 0);
    for (const int joint : joints_) *out++ = SampleRotation(skeleton_, clip, at, joint);
  }

  // Mixes one joint by calling `rule_`, or along the shortest arc if the rule returns nothing.
  glm::dquat AskRule(const Operation& operation, JointMix mix) const {
    for (size_t i = 1; i < mix.count; ++i) mix.rotations[i] = WithSignOf(mix.rotations[0], mix.rotations[i]);
    const std::optional<glm::dquat> ruled = rule_(&operation - recipe_.operations.data(), mix);
    return ruled ? *ruled : mix.Sum();
  }

  // Interpolates one joint from `a` to `b` by `share`. It consults the rule if they are far apart or `joint` is
  // watched.
  glm::dquat MixTwo(const Operation& operation, int joint, const glm::dquat& a, const glm::dquat& b,
                    double share) const {
    if (share <= 0 || share >= 1) return share <= 0 ? a : b;
    const double cosine = glm::dot(a, b);
    if (std::abs(cosine) <= kFarApartCosine || watched_.Contains(joint))
      return AskRule(operation, {joint, 2, {a, b}, {1 - share, share}});
    return glm::normalize(a * (1 - share) + b * std::copysign(share, cosine));
  }

  // Like MixTwo, for the three inputs of a kMixThree. `c` is from the pose on top of the stack.
  glm::dquat MixThree(const Operation& operation, int joint, const glm::dquat& a, const glm::dquat& b,
                      const glm::dquat& c) const {
    const double middle = (&operation)[-1].value;
    const double top = operation.value;
    const double bottom = std::max(1 - middle - top, 0.0);
    const double to_b = glm::dot(a, b);
    const double to_c = glm::dot(a, c);
    if (std::min(std::abs(to_b), std::abs(to_c)) <= kFarApartCosine || watched_.Contains(joint))
      return AskRule(operation, {joint, 3, {a, b, c}, {bottom, middle, top}});
    return glm::normalize(a * bottom + b * std::copysign(middle, to_b) + c * std::copysign(top, to_c));
  }

  // Runs a kMix, kMixThree or kAdd, which replaces its input poses on the stack with the result.
  void Mix(const Operation& operation) {
    for (size_t column = 0; column < joints_.size(); ++column) {
      const int joint = joints_[column];
      const glm::dquat& top = At(0, column);
      if (operation.extrapolates()) {
        At(1, column) =
            JointMix{
                joint, 2, {At(1, column), WithSignOf(At(1, column), top)}, {1.0 - operation.value, operation.value}}
                .Sum();
      } else if (operation.kind == Operation::Kind::kMix) {
        At(1, column) = MixTwo(operation, joint, At(1, column), top, recipe_.ShareOf(operation, joint));
      } else if (operation.kind == Operation::Kind::kMixThree) {
        At(2, column) = MixThree(operation, joint, At(2, column), At(1, column), top);
      } else {
        At(2, column) *=
            glm::conjugate(top) * MixTwo(operation, joint, top, At(1, column), recipe_.ShareOf(operation, joint));
      }
    }
    poses_ += operation.stack_change();
  }

  // Converts the top pose to model space. As in the kernels, such a pose holds the inverse of each rotation.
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

  // Runs a kRotate on the top pose. Its angles and flags are in the three kArgument operations before it.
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
    rotation = MixTwo(operation, operation.index, rotation, wanted, operation.value);
  }

  // Runs a kSetRotations on the top pose.
  void SetRotations(const Operation& operation) {
    for (const Operation* given = operation.arguments().data(); given != &operation; given += 3) {
      if (std::ranges::binary_search(joints_, int{given->index}))
        TopOf(given->index) = FromRodrigues({given[0].value, given[1].value, given[2].value});
    }
  }

  const Recipe& recipe_;
  const Skeleton& skeleton_;
  std::span<const int> joints_;
  JointSet watched_;
  MixRule rule_;
  Storage& storage_;
  size_t poses_ = 0;  // The depth of the stack.
};

}  // namespace

glm::dquat JointMix::Sum() const {
  glm::dquat sum(0, 0, 0, 0);
  for (size_t i = 0; i < count; ++i) sum += rotations[i] * weights[i];
  const double length = glm::length(sum);
  return length > 0 ? sum * (1 / length) : rotations[0];
}

void RunJointRotations(const Recipe& recipe, const Skeleton& skeleton, const JointSet& watched, MixRule rule) {
  const JointSet opposed = FindOpposedJoints(recipe, skeleton);
  if (opposed.empty()) return;
  static const PerThread<std::vector<int>> scratch;
  std::vector<int>& joints = scratch.Get();
  static const PerThread<RotationStack::Storage> storage;
  ListJoints(recipe, skeleton, opposed, joints);
  RotationStack stack(recipe, skeleton, joints, watched, rule, storage.Get());
  for (const Operation& operation : recipe.operations) stack.Run(operation);
}

}  // namespace posecast::graph
