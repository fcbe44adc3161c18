#include "posecast/world/hits/pose_bounds.h"

#include <algorithm>
#include <cmath>

#include "posecast/base/assert.h"
#include "posecast/base/per_thread.h"
#include "posecast/rig/references.h"

namespace posecast {
namespace {

using Role = HitBounds::Role;

// Clamps `bound` to a finite value, so that a product of bounds is never NaN.
float Capped(double bound) { return static_cast<float>(bound < kUnboundedScale ? bound : kUnboundedScale); }

// Widens `pose` to allow for translating a joint by `metres`. `role` says whether it is a trunk or a limb joint.
void AddTranslation(PoseBounds& pose, Role role, double metres) {
  float& sum = role == Role::kLimb ? pose.stretch : pose.travel;
  sum = Capped(sum + metres);
}

// Widens `pose` to allow for scaling a joint up by a factor of `growth`, or down by a factor of `shrinkage`.
void Scale(PoseBounds& pose, double growth, double shrinkage) {
  pose.growth = Capped(pose.growth * std::max(growth, 1.0));
  pose.shrinkage = Capped(pose.shrinkage * std::max(shrinkage, 1.0));
}

// Returns the bounds of every pose of one clip.
PoseBounds BoundSample(const ClipExtent& clip, const HitBounds& rig) {
  static const PerThread<std::vector<PoseBounds>> chains_scratch;
  std::vector<PoseBounds>& chains = chains_scratch.Get();
  if (chains.size() < clip.changes.size()) chains.resize(clip.changes.size());
  PoseBounds most;
  for (size_t i = 0; i < clip.changes.size(); ++i) {
    const auto& [joint, above, shift, growth, shrinkage] = clip.changes[i];
    const Role role = rig.joints[joint].role;
    if (role == Role::kNone) continue;
    PoseBounds& chain = chains[i] = above >= 0 ? chains[above] : PoseBounds();
    AddTranslation(chain, role, shift);
    Scale(chain, growth, shrinkage);
    most = {std::max(most.travel, chain.travel), std::max(most.stretch, chain.stretch),
            std::max(most.growth, chain.growth), std::max(most.shrinkage, chain.shrinkage)};
  }
  most.stretch += clip.other_shifts;
  Scale(most, clip.other_scaling, clip.other_scaling);
  return most;
}

// Widens `under` for a mix with `over`. Without a mask, all joints mix with the same weight, so no chain is longer than
// it is in one of the two poses.
void BoundMix(PoseBounds& under, const PoseBounds& over, const Operation& mix) {
  if (mix.index != Operation::kNone && mix.info().index == OperationInfo::Index::kMaskOrNone) {
    AddTranslation(under, Role::kTrunk, mix.value * over.travel);
    AddTranslation(under, Role::kLimb, mix.value * over.stretch);
  } else {
    under.travel = std::max(under.travel, over.travel);
    under.stretch = std::max(under.stretch, over.stretch);
  }
  Scale(under, over.growth, over.shrinkage);
}

// Widens `pose`, which bounds both inputs of a mix that extrapolates, for how far that mix goes past them.
void BoundOvershoot(PoseBounds& pose, const Operation& mix) {
  const double metres = std::max(mix.value - 1.0, 0.0) * std::abs((&mix)[-1].value);
  AddTranslation(pose, Role::kTrunk, metres);
  AddTranslation(pose, Role::kLimb, metres);
}

// Widens `under` for an additive blend, which adds `weight` times (`pose` minus `reference`) to it.
void BoundAdd(PoseBounds& under, const PoseBounds& pose, const PoseBounds& reference, double weight) {
  AddTranslation(under, Role::kTrunk, weight * (pose.travel + reference.travel));
  AddTranslation(under, Role::kLimb, weight * (pose.stretch + reference.stretch));
  Scale(under, double{pose.growth} * reference.shrinkage, double{pose.shrinkage} * reference.growth);
}

// Widens `pose` for a kTranslate operation, whose three arguments precede it in the recipe.
void BoundTranslate(PoseBounds& pose, const Operation& operation, const Rig& rig) {
  const HitBounds::JointBounds& joint = rig.hit_bounds.joints[operation.index];
  if (joint.role == Role::kNone) return;
  const Operation* arguments = &operation - 3;
  const glm::dvec3 given(arguments[0].value, arguments[1].value, arguments[2].value);
  const bool replaces = (arguments->index & Operation::kReplace) != 0;
  if ((arguments->index & Operation::kInModelSpace) == 0) {
    const glm::dvec3 rest = rig.skeleton()[operation.index].rest.translation;
    return AddTranslation(pose, joint.role, joint.unit * glm::length(replaces ? given - rest : given));
  }
  // A distance in model space takes a longer translation where the joints above are scaled down.
  const double distance = glm::length(given) + (replaces ? pose.FromOrigin(joint.distance) : 0);
  AddTranslation(pose, joint.role, distance * pose.shrinkage * joint.distortion + (replaces ? joint.distance : 0));
}

// Widens `pose` for a kStride or a kLockFeet. Both may lower the hips. A stride also swings them round the character's
// origin, which can double the way to them from a parent that has travelled.
void BoundHips(PoseBounds& pose, const Operation& operation, const Rig& rig) {
  const Operation& drop = operation.arguments().front();
  const HitBounds::JointBounds& hips = rig.hit_bounds.joints[drop.index];
  const double swing = operation.kind == Operation::Kind::kStride ? 2 * pose.travel : 0;
  AddTranslation(pose, hips.role, (std::abs(drop.value) + swing) * pose.shrinkage * hips.distortion);
}

// Widens `pose` for a kScale operation, whose argument precedes it in the recipe.
void BoundScale(PoseBounds& pose, const Operation& operation, const Rig& rig) {
  if (rig.hit_bounds.joints[operation.index].role == Role::kNone) return;
  const Operation& factor = (&operation)[-1];
  const bool replaces = (factor.index & Operation::kReplace) != 0;
  PoseBounds own;
  for (int axis = 0; axis < 3; ++axis) {
    const double rest = replaces ? rig.skeleton()[operation.index].rest.scale[axis] : 1;
    const double ratio = rest != 0 ? factor.value / rest : kUnboundedScale;
    own.growth = std::max(own.growth, Capped(std::abs(ratio)));
    own.shrinkage = std::max(own.shrinkage, ratio > 0 ? Capped(1 / ratio) : kUnboundedScale);
  }
  Scale(pose, own.growth, own.shrinkage);
}

}  // namespace

// Runs the recipe on a stack of bounds instead of poses. Rotations need no bound, since HitBounds assumes that every
// chain of bones is fully extended.
PoseBounds PoseBounds::Of(const Recipe& recipe, const Rig& rig) {
  static const PerThread<std::vector<PoseBounds>> storage_scratch;
  std::vector<PoseBounds>& storage = storage_scratch.Get();
  if (storage.size() < recipe.operations.size()) storage.resize(recipe.operations.size());
  PoseBounds* end = storage.data();
  for (const Operation& operation : recipe.operations) {
    const OperationInfo& info = operation.info();
    end += info.stack_change;
    POSECAST_ASSERT(end > storage.data());
    // The poses that the operation has popped are still there, from `end` on.
    PoseBounds& top = end[-1];
    switch (info.effect) {
      using enum OperationInfo::Effect;
      case kKeeps:
        break;
      case kRests:
        top = {};
        break;
      case kSamples:
        top = BoundSample(*recipe.libraries[operation.library]->extents[operation.index], rig.hit_bounds);
        break;
      case kMixes:
        for (int popped = -info.stack_change - 1; popped >= 0; --popped) BoundMix(top, end[popped], operation);
        if (operation.extrapolates()) BoundOvershoot(top, operation);
        break;
      case kAdds:
        BoundAdd(top, end[0], end[1], operation.value);
        break;
      case kTranslates:
        BoundTranslate(top, operation, rig);
        break;
      case kScales:
        BoundScale(top, operation, rig);
        break;
      case kMovesHips:
        BoundHips(top, operation, rig);
        break;
      case kResizes:
        Scale(top, operation.value, operation.value > 0 ? 1 / operation.value : kUnboundedScale);
        break;
    }
  }
  return storage.front();
}

PoseBounds PoseBounds::Between(const PoseBounds& a, const PoseBounds& b, double overshoot) {
  PoseBounds mix = a;
  BoundMix(mix, b, {.kind = Operation::Kind::kMix});
  if (overshoot <= 0) return mix;
  AddTranslation(mix, Role::kTrunk, overshoot * (a.travel + b.travel));
  AddTranslation(mix, Role::kLimb, overshoot * (a.stretch + b.stretch));
  Scale(mix, std::pow(double{mix.growth} * mix.shrinkage, overshoot), kUnboundedScale);
  return mix;
}

// The 0.1% margin covers rounding errors, including those in the rest pose of a clip from another file.
double PoseBounds::FromOrigin(float rest_reach) const {
  return std::min(1.001 * growth * (rest_reach + travel + stretch), kMaxDistance);
}

}  // namespace posecast
