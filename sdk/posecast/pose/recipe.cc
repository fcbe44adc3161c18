#include "posecast/pose/recipe.h"

#include <algorithm>
#include <cmath>

#include "posecast/pose/kernels/rows.h"

namespace posecast {
namespace {

// The most poses that a recipe may stack. It is far above what the deepest graph needs, and small enough that an
// untrusted recipe cannot take much memory.
constexpr int kDeepestStack = 512;

// Returns whether every row of the table is complete and agrees with itself and with the wire format.
constexpr bool IsTableSound() {
  for (size_t opcode = 0; opcode < kOperationTable.size(); ++opcode) {
    const OperationInfo& info = kOperationTable[opcode];
    const bool needs_vector = info.vector != OperationInfo::Vector::kPlain || info.index == OperationInfo::Index::kLimb;
    if (info.units <= 0 || info.version < 1 || (info.version == 1) != (opcode < kFirstVersionOpcodes) ||
        (needs_vector && info.arguments < 3))
      return false;
  }
  return true;
}

static_assert(IsTableSound(),
              "a row of the operation table lacks a column, or has the wrong version or too few arguments");

// Returns whether the clip, mask or joints that the operation and its arguments name all exist.
bool NamesWhatExists(const Operation& operation, std::span<const Operation> arguments, const Recipe& recipe,
                     const Skeleton& skeleton) {
  const OperationInfo& info = operation.info();
  const auto is_joint = [&](const Operation& named) { return named.index < skeleton.size(); };
  if (info.vector == OperationInfo::Vector::kPoint && arguments[0].index != Operation::kNone && !is_joint(arguments[0]))
    return false;

  const auto is_limb = [&](const Operation* joints) {
    return is_joint(joints[2]) && skeleton.IsAbove(joints[1].index, joints[2].index) &&
           skeleton.IsAbove(joints[0].index, joints[1].index);
  };
  const Library* library = operation.library < recipe.libraries.size() ? recipe.libraries[operation.library] : nullptr;
  switch (info.index) {
    using enum OperationInfo::Index;
    case kUnchecked:
    case kMorph:
      return true;
    case kClip:
      return library != nullptr && operation.index < library->clips.size();
    case kMask:
    case kMaskOrNone:
      return !operation.uses_library() || (library != nullptr && operation.index < library->masks.size());
    case kJoint:
      return is_joint(operation);
    case kLimb:
      return is_limb(&operation - 2);
    case kChain:
      return operation.index > 0 && std::ranges::all_of(arguments.last(operation.index), is_joint);
    case kAimChain:
      return operation.index > 0 && operation.index <= kMaxChain && is_joint(arguments[3]) &&
             (arguments[8].index == Operation::kNone || is_limb(&arguments[6])) &&
             std::ranges::all_of(arguments.last(operation.index), is_joint);
    case kRotations:
      for (size_t i = 0; i < arguments.size(); i += 3) {
        if (!is_joint(arguments[i])) return false;
      }
      return true;
    case kLegs:
      for (size_t i = info.arguments; i < arguments.size(); i += 4) {
        if (!is_limb(&arguments[i]) || !is_joint(arguments[i + 3])) return false;
      }
      return operation.index <= kMaxChain && is_joint(arguments[0]);
  }
  return false;
}

}  // namespace

Mask::Mask(std::vector<float> weights, std::vector<float> morph_weights)
    : weights_(std::move(weights)), morph_weights_(std::move(morph_weights)) {
  weights_.resize(internal::RowStride(static_cast<int>(weights_.size())));
}

double Recipe::ShareOf(const Operation& mix, int joint) const {
  if (mix.index == Operation::kNone) return mix.value;
  const double own = (*mask(mix))[joint];
  const Operation& before = (&mix)[-1];
  if (before.kind != Operation::Kind::kBlendMask) return mix.value * own;
  return mix.value * (own + ((*mask(before))[joint] - own) * before.value);
}

bool Recipe::IsWellFormed(const Skeleton& skeleton) const {
  int depth = 0;
  size_t arguments = 0;
  for (size_t i = 0; i < operations.size(); ++i) {
    const Operation& operation = operations[i];
    if (static_cast<size_t>(operation.kind) >= kOperationTable.size()) return false;
    const size_t needed = operation.info().CountArguments(operation.index);
    depth += operation.stack_change();
    if (depth < 1 || depth > kDeepestStack || arguments < needed || !std::isfinite(operation.value) ||
        !NamesWhatExists(operation, operations.subspan(i - needed, needed), *this, skeleton))
      return false;
    arguments = operation.kind == Operation::Kind::kArgument ? arguments + 1 : 0;
  }
  return depth == 1;
}

}  // namespace posecast
