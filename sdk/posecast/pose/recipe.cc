#include "posecast/pose/recipe.h"

#include <algorithm>
#include <cmath>

#include "posecast/pose/kernels/rows.h"

namespace posecast {
namespace {

// Far above what the deepest graph needs, and small enough that a stranger's recipe cannot take much memory.
constexpr int kDeepestStack = 512;

// How many arguments must come just before it.
size_t ArgumentsOf(const Operation& operation) {
  using enum Operation::Kind;
  switch (operation.kind) {
    case kMixThree:
    case kScale:
      return 1;
    case kTwoBoneIk:
    case kPole:
    case kPlaceFoot:
    case kTranslate:
    case kRotate:
      return 3;
    case kLookAt:
      return 8 + size_t{operation.index};
    default:
      return 0;
  }
}

bool NamesWhatExists(const Operation& operation, std::span<const Operation> arguments, const Recipe& recipe,
                     const Skeleton& skeleton) {
  using enum Operation::Kind;
  const auto is_joint = [&](const Operation& named) { return named.index < skeleton.size(); };
  const auto is_point = [&] { return arguments[0].index == Operation::kNone || is_joint(arguments[0]); };
  const auto is_limb = [&] {
    return is_joint(operation) && skeleton.IsAbove(arguments[2].index, operation.index) &&
           skeleton.IsAbove(arguments[1].index, arguments[2].index);
  };
  if (operation.uses_library()) {
    const Library* library =
        operation.library < recipe.libraries.size() ? recipe.libraries[operation.library] : nullptr;
    return library != nullptr &&
           operation.index < (operation.kind == kSample ? library->clips.size() : library->masks.size());
  }
  switch (operation.kind) {
    case kTwoBoneIk:
    case kPole:
      return is_limb() && is_point();
    case kPlaceFoot:
      return is_limb();
    case kLookAt:
      return operation.index > 0 && is_point() && std::ranges::all_of(arguments.subspan(8), is_joint);
    case kTranslate:
    case kRotate:
    case kScale:
      return is_joint(operation);
    default:
      return operation.kind <= kArgument;
  }
}

}  // namespace

Mask::Mask(std::vector<float> weights) : weights_(std::move(weights)) {
  weights_.resize(internal::RowStride(static_cast<int>(weights_.size())));
}

bool Recipe::IsWellFormed(const Skeleton& skeleton) const {
  int depth = 0;
  size_t arguments = 0;
  for (size_t i = 0; i < operations.size(); ++i) {
    const Operation& operation = operations[i];
    const size_t needed = ArgumentsOf(operation);
    depth += operation.stack_change();
    if (depth < 1 || depth > kDeepestStack || arguments < needed || !std::isfinite(operation.value) ||
        !NamesWhatExists(operation, operations.subspan(i - needed, needed), *this, skeleton))
      return false;
    arguments = operation.kind == Operation::Kind::kArgument ? arguments + 1 : 0;
  }
  return depth == 1;
}

}  // namespace posecast
