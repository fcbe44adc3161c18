#include "posecast/codec/recipe_codec.h"

#include <algorithm>
#include <utility>

namespace posecast::wire {
namespace {

constexpr size_t kMostOperations = 1 << 20;
// A value is carried over to a new shape from at most this far into what was replaced.
constexpr size_t kFurthestMatch = 32;

// Every frame at 24, 25, 30, 48, 50 and 60 Hz falls on one of a clip's units.
float UnitsIn(Operation::Kind kind) {
  if (kind == Operation::Kind::kSample) return 9600;
  return kind == Operation::Kind::kArgument ? 16384 : 4096;
}

Operation ShapeOf(const Operation& operation) {
  return {operation.kind, operation.uses_library() ? operation.library : uint8_t{0}, operation.index};
}

int32_t Quantize(const Operation& operation, const Recipe& recipe) {
  const float units = UnitsIn(operation.kind);
  const int32_t rounded = Round(operation.value * units);
  if (operation.kind != Operation::Kind::kSample || !recipe.clip(operation).has_steps()) return rounded;
  // Rounding must not carry the playhead across a step.
  const size_t key = recipe.clip(operation).Locate(operation.value).key;
  const size_t rounded_key = recipe.clip(operation).Locate(static_cast<float>(rounded) / units).key;
  return rounded + (rounded_key < key ? 1 : 0) - (rounded_key > key ? 1 : 0);
}

// The same turns and bearings, with numbers that fit: angles are wrapped, and far points brought nearer.
std::span<const Operation> InRange(std::span<const Operation> operations) {
  constexpr float kFurthest = 1e5f;
  if (std::ranges::none_of(operations, [](const Operation& each) { return std::abs(each.value) > kFurthest; }))
    return operations;
  thread_local std::vector<Operation> fitted;
  fitted.assign(operations.begin(), operations.end());
  for (size_t i = 0; i < fitted.size(); ++i) {
    using enum Operation::Kind;
    const Operation::Kind kind = fitted[i].kind;
    if (kind != kRotate && kind != kTwoBoneIk && kind != kPole && kind != kLookAt) continue;
    const std::span vector = std::span(fitted).subspan(i - (kind == kLookAt ? 8 + fitted[i].index : 3), 3);
    const float longest =
        std::max({std::abs(vector[0].value), std::abs(vector[1].value), std::abs(vector[2].value), kFurthest});
    for (Operation& part : vector)
      part.value = kind == kRotate ? std::remainder(part.value, 360.0f) : part.value * (kFurthest / longest);
  }
  return fitted;
}

void WriteShape(const Operation& shape, BitWriter& bits) {
  static_assert(static_cast<int>(Operation::Kind::kArgument) < 16);
  bits.Bits(static_cast<uint64_t>(shape.kind), 4);
  bits.Count(shape.library);
  bits.Count(static_cast<uint16_t>(shape.index + 1));
}

Operation ReadShape(BitReader& bits) {
  return {static_cast<Operation::Kind>(bits.Bits(4)), static_cast<uint8_t>(bits.Count()),
          static_cast<uint16_t>(bits.Count() - 1)};
}

}  // namespace

void RecipeCodec::Reshape(size_t front, size_t back, std::span<const Operation> middle) {
  const std::span replaced = std::span(steps_).subspan(front, std::min(steps_.size() - front - back, kFurthestMatch));
  std::array<bool, kFurthestMatch> is_taken{};
  std::vector<Step> steps(steps_.begin(), steps_.begin() + static_cast<ptrdiff_t>(front));
  for (const Operation& operation : middle) {
    Step& step = steps.emplace_back(Step{ShapeOf(operation), {}, true});
    for (size_t i = 0; i < replaced.size() && step.is_new; ++i) {
      if (replaced[i].shape == step.shape && !std::exchange(is_taken[i], true)) step = replaced[i];
    }
  }
  steps.insert(steps.end(), steps_.end() - static_cast<ptrdiff_t>(back), steps_.end());
  steps_ = std::move(steps);
}

void RecipeCodec::Encode(const Recipe& recipe, BitWriter& bits) {
  const std::span<const Operation> operations = InRange(recipe.operations);
  const size_t shorter = std::min(operations.size(), steps_.size());
  size_t front = 0;
  size_t back = 0;
  while (front < shorter && ShapeOf(operations[front]) == steps_[front].shape) ++front;
  while (front + back < shorter &&
         ShapeOf(operations[operations.size() - 1 - back]) == steps_[steps_.size() - 1 - back].shape)
    ++back;
  if (bits.Flag(front < std::max(operations.size(), steps_.size()))) {
    const std::span middle = operations.subspan(front, operations.size() - front - back);
    for (const size_t count : {front, back, middle.size()}) bits.Count(count);
    for (const Operation& operation : middle) WriteShape(ShapeOf(operation), bits);
    Reshape(front, back, middle);
  }

  for (size_t i = 0; i < operations.size(); ++i) {
    const int32_t value = Quantize(operations[i], recipe);
    Channel& channel = steps_[i].value;
    if (std::exchange(steps_[i].is_new, false)) {
      bits.Count(Fold(value));
      channel.Start(value);
    } else {
      const uint32_t miss = channel.MissOf(value);
      if (bits.Flag(miss != 0)) bits.Number(miss - 1, channel.width());
      channel.Move(miss);
    }
  }
}

void RecipeCodec::Decode(BitReader& bits) {
  if (bits.Flag()) {
    const size_t front = bits.CountUpTo(steps_.size());
    const size_t back = bits.CountUpTo(steps_.size() - front);
    std::vector<Operation> middle(std::min(bits.Length(), kMostOperations - front - back));
    for (Operation& shape : middle) shape = ReadShape(bits);
    Reshape(front, back, middle);
  }
  for (auto& [shape, channel, is_new] : steps_) {
    if (std::exchange(is_new, false)) {
      channel.Start(Unfold(static_cast<uint32_t>(bits.Count())));
    } else {
      channel.Move(bits.Flag() ? bits.Number(channel.width()) + 1 : 0);
    }
  }
}

void RecipeCodec::WriteState(BitWriter& bits) const {
  bits.Count(steps_.size());
  for (const Step& step : steps_) {
    WriteShape(step.shape, bits);
    step.value.WriteState(bits);
  }
}

void RecipeCodec::ReadState(BitReader& bits) {
  steps_.assign(std::min(bits.Length(), kMostOperations), {});
  for (Step& step : steps_) {
    step.shape = ReadShape(bits);
    step.value.ReadState(bits);
  }
}

std::vector<Operation> RecipeCodec::Operations() const {
  std::vector<Operation> operations;
  operations.reserve(steps_.size());
  for (const Step& step : steps_)
    operations.emplace_back(step.shape).value = static_cast<float>(step.value.value()) / UnitsIn(step.shape.kind);
  return operations;
}

}  // namespace posecast::wire
