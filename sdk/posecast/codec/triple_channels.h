// The channels of one character's pose, laid out for the vector kernels.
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
  // A triple's level is the sum of its channels' levels. Up to this level, a triple is so often as predicted that one
  // bit says so. At level 0 it is *asleep*, and costs no bits.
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
  // Inserts `count` triples that stand still at 0, before the one with that index.
  void Insert(int before, int count);

  // These write and read the state of every channel, for a key.
  void WriteState(BitWriter& bits) const;
  void ReadState(BitReader& bits);

  // These give the kernels the first of three rows.
  int32_t* values() { return lines_.front().numbers.data(); }
  const int32_t* values() const { return lines_.front().numbers.data(); }
  int32_t* velocities() { return values() + 3 * stride_; }
  const int32_t* velocities() const { return values() + 3 * stride_; }
  uint8_t* levels() { return reinterpret_cast<uint8_t*>(values() + 6 * stride_); }
  const uint8_t* levels() const { return reinterpret_cast<const uint8_t*>(values() + 6 * stride_); }
  void Prefetch() const { posecast::Prefetch<4>(std::span(lines_), 4 * kGroup); }

 private:
  // One vector of integers, aligned for the widest instruction set.
  struct alignas(64) Line {
    std::array<int32_t, internal::kMaxLanes> numbers{};
  };

  Channel Get(int triple, int axis) const;
  void Set(int triple, int axis, const Channel& channel);

  int size_;
  int stride_;
  std::vector<Line> lines_;
};

}  // namespace posecast::wire
