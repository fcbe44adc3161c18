#include "posecast/codec/recipe_codec.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "posecast/base/assert.h"
#include "posecast/base/per_thread.h"

namespace posecast::wire {
namespace {

constexpr size_t kMostOperations = 1 << 20;  // The most operations that are decoded for one recipe.
// How many of the replaced operations Reshape searches for a channel that a new operation can reuse.
constexpr size_t kMaxChannelSearch = 32;

// The length of the *escape*, a run of zero bits that precedes any opcode added after recipe version 1. It reads as
// opcode 0 and then a Count with 65 zeros, one more than is valid. So no other shape starts with it, and an older
// decoder fails at once.
constexpr int kEscapeBits = 4 + 65;

// Returns the entry of `table` for the operation's kind.
const OperationInfo& RowOf(const Operation& operation, OperationTable table) {
  POSECAST_ASSERT(static_cast<size_t>(operation.kind) < table.size());
  return table[static_cast<size_t>(operation.kind)];
}

// Whether the operation changes a morph target. A face has many of those, so while they are all as predicted, they
// share one flag.
bool IsOfMorph(const Operation& operation, OperationTable table) {
  return RowOf(operation, table).index == OperationInfo::Index::kMorph;
}

// Returns the operation without its value, and without a library if it uses none.
Operation ShapeOf(const Operation& operation, OperationTable table) {
  const bool uses_library = RowOf(operation, table).UsesLibrary(operation.index);
  return {operation.kind, uses_library ? operation.library : uint8_t{0}, operation.index};
}

// Returns the integer that is sent for the operation's value.
int32_t Quantize(const Operation& operation, const OperationInfo& info, const Recipe& recipe) {
  const float units = info.units;
  const int32_t rounded = Round(operation.value * units);
  if (info.index != OperationInfo::Index::kClip || !recipe.clip(operation).has_steps()) return rounded;
  // Rounding must not carry the playhead across a step, where the clip's pose jumps.
  const size_t key = recipe.clip(operation).Locate(operation.value).key;
  const size_t rounded_key = recipe.clip(operation).Locate(static_cast<float>(rounded) / units).key;
  return rounded + (rounded_key < key ? 1 : 0) - (rounded_key > key ? 1 : 0);
}

// Returns `operations` with their values brought into the range that can be quantized: huge angles are wrapped, and
// distant points are scaled towards the origin. Rotations and directions stay the same. The result is valid until this
// thread's next call.
std::span<const Operation> FitToQuantizedRange(std::span<const Operation> operations, OperationTable table) {
  constexpr float kFurthest = 1e5f;
  if (std::ranges::none_of(operations, [](const Operation& each) { return std::abs(each.value) > kFurthest; }))
    return operations;
  static const PerThread<std::vector<Operation>> scratch;
  std::vector<Operation>& fitted = scratch.Get();
  fitted.assign(operations.begin(), operations.end());
  for (size_t i = 0; i < fitted.size(); ++i) {
    const OperationInfo& info = RowOf(fitted[i], table);
    if (info.vector == OperationInfo::Vector::kPlain) continue;
    const std::span vector = std::span(fitted).subspan(i - info.CountArguments(fitted[i].index), 3);
    const float longest =
        std::max({std::abs(vector[0].value), std::abs(vector[1].value), std::abs(vector[2].value), kFurthest});
    const bool are_angles = info.vector == OperationInfo::Vector::kAngles;
    for (Operation& part : vector)
      part.value = are_angles ? std::remainder(part.value, 360.0f) : part.value * (kFurthest / longest);
  }
  return fitted;
}

// Writes an operation's kind, library and index, but not its value.
void WriteShape(const Operation& shape, BitWriter& bits) {
  const auto opcode = static_cast<size_t>(shape.kind);
  if (opcode < kFirstVersionOpcodes) {
    bits.Bits(opcode, 4);
  } else {
    bits.WideBits(0, 64);
    bits.Bits(0, kEscapeBits - 64);
    bits.Count(opcode - kFirstVersionOpcodes);
  }
  bits.Count(shape.library);
  bits.Count(static_cast<uint16_t>(shape.index + 1));
}

// Reads an opcode, with or without the escape.
size_t ReadOpcode(BitReader& bits) {
  constexpr uint64_t kRestOfEscape = (uint64_t{1} << (kEscapeBits - 32)) - 1;
  if (static_cast<uint32_t>(bits.Peek()) != 0 || (bits.Peek(32) & kRestOfEscape) != 0) return bits.Bits(4);
  bits.Skip(kEscapeBits);
  return kFirstVersionOpcodes + bits.CountUpTo(UINT8_MAX - kFirstVersionOpcodes);
}

// Reads a shape. If the table does not have its kind, the reader fails, and the result is a harmless placeholder.
Operation ReadShape(BitReader& bits, OperationTable table) {
  const size_t opcode = ReadOpcode(bits);
  if (opcode >= table.size()) {
    bits.Fail();
    return {};
  }
  return {static_cast<Operation::Kind>(opcode), static_cast<uint8_t>(bits.Count()),
          static_cast<uint16_t>(bits.Count() - 1)};
}

}  // namespace

void RecipeCodec::Reshape(size_t front, size_t back, std::span<const Operation> middle, OperationTable table) {
  POSECAST_ASSERT(front + back <= tracks_.size());
  const std::span replaced =
      std::span(tracks_).subspan(front, std::min(tracks_.size() - front - back, kMaxChannelSearch));
  std::array<bool, kMaxChannelSearch> is_taken{};
  std::vector<Track> tracks(tracks_.begin(), tracks_.begin() + static_cast<ptrdiff_t>(front));
  for (const Operation& operation : middle) {
    Track& track = tracks.emplace_back(Track{ShapeOf(operation, table), {}, true});
    for (size_t i = 0; i < replaced.size() && track.is_new; ++i) {
      if (replaced[i].shape == track.shape && !std::exchange(is_taken[i], true)) track = replaced[i];
    }
  }
  tracks.insert(tracks.end(), tracks_.end() - static_cast<ptrdiff_t>(back), tracks_.end());
  tracks_ = std::move(tracks);
}

void RecipeCodec::Encode(const Recipe& recipe, BitWriter& bits, OperationTable table) {
  const std::span<const Operation> operations = FitToQuantizedRange(recipe.operations, table);
  const size_t shorter = std::min(operations.size(), tracks_.size());
  size_t front = 0;
  size_t back = 0;
  while (front < shorter && ShapeOf(operations[front], table) == tracks_[front].shape) ++front;
  while (front + back < shorter &&
         ShapeOf(operations[operations.size() - 1 - back], table) == tracks_[tracks_.size() - 1 - back].shape)
    ++back;
  if (bits.Flag(front < std::max(operations.size(), tracks_.size()))) {
    const std::span middle = operations.subspan(front, operations.size() - front - back);
    for (const size_t count : {front, back, middle.size()}) bits.Count(count);
    for (const Operation& operation : middle) WriteShape(ShapeOf(operation, table), bits);
    Reshape(front, back, middle, table);
    version_ = 0;
    for (const Operation& operation : operations) version_ = std::max(version_, RowOf(operation, table).version);
  }

  bool has_morphs = false;
  bool morphs_miss = false;
  for (size_t i = 0; i < operations.size() && version_ > 1; ++i) {
    if (!IsOfMorph(operations[i], table)) continue;
    has_morphs = true;
    morphs_miss |= !tracks_[i].is_new &&
                   tracks_[i].value.MissOf(Quantize(operations[i], RowOf(operations[i], table), recipe)) != 0;
  }
  if (has_morphs) bits.Flag(morphs_miss);

  for (size_t i = 0; i < operations.size(); ++i) {
    const int32_t value = Quantize(operations[i], RowOf(operations[i], table), recipe);
    Channel& channel = tracks_[i].value;
    if (std::exchange(tracks_[i].is_new, false)) {
      bits.Count(ZigZag(value));
      channel.Start(value);
    } else {
      const uint32_t miss = channel.MissOf(value);
      const bool has_flag = morphs_miss || !has_morphs || !IsOfMorph(operations[i], table);
      if (has_flag && bits.Flag(miss != 0)) bits.Number(miss - 1, channel.width());
      channel.Move(miss);
    }
  }
}

void RecipeCodec::Decode(BitReader& bits, OperationTable table) {
  if (bits.Flag()) {
    const size_t front = bits.CountUpTo(tracks_.size());
    const size_t back = bits.CountUpTo(tracks_.size() - front);
    std::vector<Operation> middle(std::min(bits.Length(), kMostOperations - front - back));
    for (Operation& shape : middle) shape = ReadShape(bits, table);
    Reshape(front, back, middle, table);
  }
  const auto is_of_morph = [&](const Track& track) { return IsOfMorph(track.shape, table); };
  const bool all_have_flags = std::ranges::none_of(tracks_, is_of_morph) || bits.Flag();
  for (auto& [shape, channel, is_new] : tracks_) {
    if (std::exchange(is_new, false)) {
      channel.Start(UnZigZag(static_cast<uint32_t>(bits.Count())));
    } else {
      channel.Move((all_have_flags || !IsOfMorph(shape, table)) && bits.Flag() ? bits.Number(channel.width()) + 1 : 0);
    }
  }
}

void RecipeCodec::WriteState(BitWriter& bits) const {
  bits.Count(tracks_.size());
  for (const Track& track : tracks_) {
    WriteShape(track.shape, bits);
    track.value.WriteState(bits);
  }
}

void RecipeCodec::ReadState(BitReader& bits, OperationTable table) {
  tracks_.assign(std::min(bits.Length(), kMostOperations), {});
  for (Track& track : tracks_) {
    track.shape = ReadShape(bits, table);
    track.value.ReadState(bits);
  }
}

std::vector<Operation> RecipeCodec::Operations(OperationTable table) const {
  std::vector<Operation> operations;
  operations.reserve(tracks_.size());
  for (const Track& track : tracks_)
    operations.emplace_back(track.shape).value =
        static_cast<float>(track.value.value()) / RowOf(track.shape, table).units;
  return operations;
}

}  // namespace posecast::wire
