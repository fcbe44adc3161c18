#include "posecast/pose/kernels/morphs.h"

#include <algorithm>

namespace posecast::internal {
namespace {

// Whether any weight can differ from its rest value. In most recipes, none can.
bool ChangesMorphs(const Recipe& recipe) {
  return std::ranges::any_of(recipe.operations, [&](const Operation& operation) {
    return operation.kind == Operation::Kind::kSample ? !recipe.clip(operation).morph_keys().empty()
                                                      : operation.info().index == OperationInfo::Index::kMorph;
  });
}

// Returns the share that a kMix or a kAdd gives to one morph target: the operation's value, times its mask.
float ShareOf(const Skeleton& skeleton, const Recipe& recipe, const Operation& operation, size_t morph) {
  const Mask* mask = recipe.mask(operation);
  if (mask == nullptr) return operation.value;
  const float own = mask->WeightOfMorph(skeleton, morph);
  const Operation& before = (&operation)[-1];
  if (before.kind != Operation::Kind::kBlendMask) return operation.value * own;
  return operation.value * glm::mix(own, recipe.mask(before)->WeightOfMorph(skeleton, morph), before.value);
}

}  // namespace

void RunMorphRecipe(const Skeleton& skeleton, const Recipe& recipe, std::vector<float>& stack,
                    std::span<float> weights) {
  const std::span<const float> rest = skeleton.rest_weights();
  if (!ChangesMorphs(recipe)) {
    std::ranges::copy(rest, weights.begin());
    return;
  }
  const size_t count = rest.size();
  size_t depth = 0;
  for (const Operation& operation : recipe.operations) {
    depth += operation.stack_change();
    if (stack.size() < depth * count) stack.resize(depth * count);
    // The weights that the operation has popped are still there, after those on top.
    float* top = &stack[(depth - 1) * count];
    const float* popped = top + count;
    switch (operation.kind) {
      using enum Operation::Kind;
      case kRest:
        std::ranges::copy(rest, top);
        break;
      case kSample:
        std::ranges::copy(rest, top);
        recipe.clip(operation).morph_keys().Sample(operation.value, skeleton, {top, count});
        break;
      case kMix:
        for (size_t i = 0; i < count; ++i)
          top[i] += (popped[i] - top[i]) * std::min(ShareOf(skeleton, recipe, operation, i), 1.0f);
        break;
      case kMixThree:
        for (size_t i = 0; i < count; ++i)
          top[i] += (popped[i] - top[i]) * (&operation)[-1].value + (popped[count + i] - top[i]) * operation.value;
        break;
      case kAdd:
        for (size_t i = 0; i < count; ++i)
          top[i] += (popped[i] - popped[count + i]) * ShareOf(skeleton, recipe, operation, i);
        break;
      case kScaleMorph:
        if (operation.index < count) top[operation.index] *= operation.value;
        break;
      case kAddMorph:
        if (operation.index < count) top[operation.index] += operation.value;
        break;
      default:
        break;
    }
  }
  std::copy_n(stack.begin(), count, weights.begin());
}

}  // namespace posecast::internal
