// The block of bytes that holds one character's graph state.
#pragma once

#include <cstddef>
#include <cstring>
#include <ranges>
#include <span>
#include <vector>

#include "posecast/base/assert.h"
#include "posecast/graph/program.h"
#include "posecast/graph/runtime/frozen_poses.h"
#include "posecast/graph/values.h"

namespace posecast::graph {

// Owns a character's state, which has no pointers and no undefined padding, so it can be copied and hashed as bytes.
//
// The block starts with the fields of the main program, and then has those of each attached graph. The rest is the
// tail, whose size changes from tick to tick: the open windows, the ids of retired programs, the frozen poses, and the
// operations of those poses. During a tick, the Workspace holds the current tail, and the one here is stale.
//
// Only the thread that is running the character may change its block.
class StateBlock {
 public:
  // Makes the program's initial state, with an empty tail.
  StateBlock(const Program& program, const Placement& placement, uint64_t seed);

  // Returns a field of the main program, or one of the fields that StateLayout puts at the start of every block.
  template <typename T>
  T& operator[](Field<T> field) {
    POSECAST_ASSERT(field.offset + sizeof(T) <= tail_offset_);
    return field.In(bytes_.data());
  }
  template <typename T>
  const T& operator[](Field<T> field) const {
    POSECAST_ASSERT(field.offset + sizeof(T) <= tail_offset_);
    return field.In(bytes_.data());
  }

  std::byte* data() { return bytes_.data(); }
  const std::byte* data() const { return bytes_.data(); }
  std::span<const std::byte> bytes() const { return bytes_; }

  // Sets a parameter of `main`, which is the main program. A trigger's age goes back to 0.
  void SetParameter(const Program& main, const Parameter& parameter, const Cells& cells);
  // Moves the character as the command says, and counts the move if it is a teleport.
  void MoveTo(const Place& place);
  // Replaces the whole block with `fields`. The block has no tail until the next WriteTail.
  void ReplaceFields(std::vector<std::byte> fields);

  // These four return the whole tail as bytes, and its arrays of open windows, frozen poses and their operations.
  std::span<const std::byte> tail() const { return bytes().subspan(tail_offset_); }
  std::span<const KeptWindow> windows() const { return TailArray<KeptWindow>({}, sizes().open_windows); }
  std::span<const FrozenPoses::Pose> frozen_poses() const {
    return TailArray<FrozenPoses::Pose>({sizes().open_windows, sizes().retired_programs}, sizes().frozen_poses);
  }
  std::span<const Operation> frozen_operations() const {
    return TailArray<Operation>({sizes().open_windows, sizes().retired_programs, sizes().frozen_poses},
                                sizes().frozen_operations);
  }
  bool has_frozen_poses() const { return sizes().frozen_poses > 0; }

  // Returns whether the tail holds exactly `count` open windows and nothing else.
  bool TailIsOnlyWindows(size_t count) const {
    return count == sizes().open_windows && bytes_.size() == tail_offset_ + count * sizeof(KeptWindow);
  }
  // Overwrites one of the open windows that the tail already has room for.
  void SetWindow(size_t index, const KeptWindow& window) {
    POSECAST_ASSERT(index < sizes().open_windows);
    Field<KeptWindow>{tail_offset_}[index].In(bytes_.data()) = window;
  }
  // Replaces the whole tail. `open_windows` is a range of KeptWindow, and a null in `retired` is stored as the id 0.
  void WriteTail(const std::ranges::sized_range auto& open_windows, std::span<const Program* const> retired,
                 std::span<const FrozenPoses::Pose> poses, std::span<const Operation> operations);

 private:
  // Returns the size of a tail whose arrays have the lengths in `counts`.
  static size_t BytesOf(const TailSizes& counts) {
    return counts.open_windows * sizeof(KeptWindow) + counts.retired_programs * sizeof(uint64_t) +
           counts.frozen_poses * sizeof(FrozenPoses::Pose) + counts.frozen_operations * sizeof(Operation);
  }

  const TailSizes& sizes() const { return StateLayout::kTail.In(bytes_.data()); }

  // Returns one of the tail's arrays. `before` counts the elements of the arrays that precede it.
  template <typename T>
  std::span<const T> TailArray(const TailSizes& before, size_t count) const {
    POSECAST_ASSERT(tail_offset_ + BytesOf(before) + count * sizeof(T) <= bytes_.size());
    return {reinterpret_cast<const T*>(bytes_.data() + tail_offset_ + BytesOf(before)), count};
  }

  std::vector<std::byte> bytes_;
  uint32_t tail_offset_;
};

void StateBlock::WriteTail(const std::ranges::sized_range auto& open_windows, std::span<const Program* const> retired,
                           std::span<const FrozenPoses::Pose> poses, std::span<const Operation> operations) {
  const TailSizes counts{static_cast<uint32_t>(std::ranges::size(open_windows)), static_cast<uint32_t>(retired.size()),
                         static_cast<uint32_t>(poses.size()), static_cast<uint32_t>(operations.size())};
  (*this)[StateLayout::kTail] = counts;
  bytes_.resize(tail_offset_ + BytesOf(counts));

  std::byte* next = bytes_.data() + tail_offset_;
  const auto append = [&](const auto& element) {
    std::memcpy(next, &element, sizeof(element));
    next += sizeof(element);
  };
  for (const KeptWindow& window : open_windows) append(window);
  for (const Program* program : retired) append(program != nullptr ? program->id : 0);
  for (const FrozenPoses::Pose& pose : poses) append(pose);
  for (const Operation& operation : operations) append(operation);
  POSECAST_ASSERT(next == bytes_.data() + bytes_.size());
}

}  // namespace posecast::graph
