#include "posecast/pose/exact_pose.h"

#include <algorithm>

#include "posecast/pose/kernels/legs.h"
#include "posecast/pose/kernels/morphs.h"
#include "posecast/pose/kernels/procedural.h"

namespace posecast {
namespace {

Transform SampleJoint(const Skeleton& skeleton, const Clip& clip, Clip::Position at, int joint) {
  Transform sampled = skeleton[joint].rest;
  if (joint < std::max(clip.translations().joints, clip.scales().joints))
    sampled = Mix(clip.Key(skeleton, at.key, joint), clip.Key(skeleton, at.key + 1, joint), at.fraction);
  sampled.rotation = glm::normalize(SampleRotation(skeleton, clip, at, joint));
  return sampled;
}

// Mixes three transforms. `b` and `c` have the weights `of_b` and `of_c`, and `a` has the rest.
Transform MixOfThree(const Transform& a, const Transform& b, const Transform& c, float of_b, float of_c) {
  const float of_a = 1 - of_b - of_c;
  const auto signed_part = [&](const glm::quat& q, float weight) {
    return q * (glm::dot(a.rotation, q) < 0 ? -weight : weight);
  };
  return {a.translation * of_a + b.translation * of_b + c.translation * of_c,
          glm::normalize(a.rotation * of_a + signed_part(b.rotation, of_b) + signed_part(c.rotation, of_c)),
          a.scale * of_a + b.scale * of_b + c.scale * of_c};
}

// Adds `share` times the difference from `reference` to `pose` onto `under`.
Transform WithDifference(const Transform& under, const Transform& pose, const Transform& reference, float share) {
  Transform difference{pose.translation - reference.translation, glm::conjugate(reference.rotation) * pose.rotation};
  for (int axis = 0; axis < 3; ++axis) {
    if (reference.scale[axis] != 0) difference.scale[axis] = pose.scale[axis] / reference.scale[axis];
  }
  const Transform part = Mix(Transform(), difference, share);
  return {under.translation + part.translation, glm::normalize(under.rotation * part.rotation),
          under.scale * part.scale};
}

// Returns whether the operation reads some joints in order to change others.
bool ReadsOtherJoints(const OperationInfo& info) {
  using enum OperationInfo::Index;
  return info.index == kLimb || info.index == kChain || info.index == kAimChain || info.index == kLegs;
}

}  // namespace

void ExactPose::Run(const Skeleton& skeleton, const Recipe& recipe, std::span<const int> wanted) {
  is_needed_.assign(skeleton.size(), 0);
  for (const int joint : wanted) is_needed_[joint] = 1;
  RunMarked(skeleton, recipe);
}

void ExactPose::RunFirst(const Skeleton& skeleton, const Recipe& recipe, int count) {
  is_needed_.assign(count, 1);
  is_needed_.resize(skeleton.size());
  RunMarked(skeleton, recipe);
}

void ExactPose::RunAll(const Skeleton& skeleton, const Recipe& recipe) {
  RunFirst(skeleton, recipe, skeleton.size());
  morph_weights_.resize(skeleton.morphs().size());
  if (!morph_weights_.empty()) internal::RunMorphRecipe(skeleton, recipe, morph_stack_, morph_weights_);
}

double ExactPose::Heading(int joint) { return internal::HeadingOfFoot(editor(), joint); }

void ExactPose::RunMarked(const Skeleton& skeleton, const Recipe& recipe) {
  for (const Operation& operation : recipe.operations) {
    if (!ReadsOtherJoints(operation.info())) continue;
    if (operation.info().index == OperationInfo::Index::kLimb) is_needed_[operation.index] = 1;
    for (const Operation& argument : operation.arguments()) {
      if (argument.index < skeleton.size()) is_needed_[argument.index] = 1;
    }
  }
  joints_.clear();
  for (int joint = skeleton.size() - 1; joint >= 0; --joint) {
    if (is_needed_[joint] == 0) continue;
    joints_.push_back(joint);
    if (skeleton[joint].parent != kNoJoint) is_needed_[skeleton[joint].parent] = 1;
  }

  shape_ = {&skeleton, skeleton.size(), skeleton.size(), skeleton.size(), skeleton.size()};
  size_t depth = 0;
  for (const Operation& operation : recipe.operations) {
    depth += operation.stack_change();
    if (stack_.size() < depth * pose_size()) stack_.resize(depth * pose_size());
    RunOperation(recipe, operation, stack_.data() + (depth - 1) * pose_size());
  }
}

void ExactPose::RunOperation(const Recipe& recipe, const Operation& operation, float* top) {
  const Skeleton& skeleton = *shape_.skeleton;
  const auto write = [&](auto transform_of) {
    for (const int joint : joints_) internal::WriteJoint(transform_of(joint), top + joint, shape_.stride);
  };
  if (operation.kind == Operation::Kind::kRest) {
    write([&](int joint) { return skeleton[joint].rest; });
  } else if (operation.kind == Operation::Kind::kSample) {
    const Clip& clip = recipe.clip(operation);
    write([&, at = clip.Locate(operation.value)](int joint) { return SampleJoint(skeleton, clip, at, joint); });
  } else if (operation.stack_change() < 0) {
    write([&](int joint) { return Combine(recipe, operation, top, joint); });
  } else {
    internal::RunProcedural(shape_, operation, top);
  }
}

Transform ExactPose::Combine(const Recipe& recipe, const Operation& operation, const float* top, int joint) const {
  const auto input = [&](size_t number) { return shape_.Read(top + number * pose_size(), joint); };
  if (operation.kind == Operation::Kind::kMixThree)
    return MixOfThree(input(0), input(1), input(2), (&operation)[-1].value, operation.value);
  const auto share = static_cast<float>(recipe.ShareOf(operation, joint));
  if (operation.kind == Operation::Kind::kAdd) return WithDifference(input(0), input(1), input(2), share);
  Transform mixed = Mix(input(0), input(1), share);
  if (share > 1) mixed.scale = input(1).scale;
  return mixed;
}

}  // namespace posecast
