// The channels of one character's pose, laid out for the SIMD kernels.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "posecast/base/prefetch.h"
#include "posecast/codec/channel.h"
#include "posecast/pose/kernels/rows.h"

namespace posecast::wire {

// Holds a list of *triples*. A triple is a quantized vector or rotation, as one Channel for each of x, y and z. Values,
// velocities and levels each lie in three rows, one for each axis, which are padded with channels that stay at 0.
class TripleChannels {
 public:
  // A triple's *level* is the sum of its channels' levels, and measures its recent prediction errors. Up to
  // kQuietLevel, a triple so often matches its prediction that an update spends one bit to say whether it does. At
  // level 0 the triple is *asleep*, and costs no bits until it changes.
  static constexpr int kQuietLevel = 9;
  // Triples are coded in groups of this many.
  static constexpr int kGroup = 64;

  explicit TripleChannels(int size = 0);

  int size() const { return size_; }
  // Returns the length of a row, with its padding.
  int stride() const { return stride_; }
  glm::ivec3 value(int triple) const {
    return {values()[triple], values()[stride_ + triple], values()[2 * stride_ + triple]};
  }
  // Inserts `count` triples with a value and a velocity of 0, before index `before`.
  void Insert(int before, int count);

  // These write and read the state of every channel, for a key.
  void WriteState(BitWriter& bits) const;
  void ReadState(BitReader& bits);

  // These give the kernels the raw storage. Each points to the x row, which the y and z rows follow at stride().
  int32_t* values() { return lines_.front().numbers.data(); }
  const int32_t* values() const { return lines_.front().numbers.data(); }
  int32_t* velocities() { return values() + 3 * stride_; }
  const int32_t* velocities() const { return values() + 3 * stride_; }
  uint8_t* levels() { return reinterpret_cast<uint8_t*>(values() + 6 * stride_); }
  const uint8_t* levels() const { return reinterpret_cast<const uint8_t*>(values() + 6 * stride_); }
  void Prefetch() const { posecast::Prefetch<4>(std::span(lines_), 4 * kGroup); }

 private:
  // One SIMD vector of integers, aligned for the widest instruction set.
  struct alignas(64) Line {
    std::array<int32_t, internal::kMaxLanes> numbers{};
  };

  // These copy one channel out of the rows, and back in.
  Channel Get(int triple, int axis) const;
  void Set(int triple, int axis, const Channel& channel);

  int size_;
  int stride_;
  std::vector<Line> lines_;
};

}  // namespace posecast::wire
