#pragma once

#include <array>
#include <span>
#include <vector>

#include "posecast/base/prefetch.h"
#include "posecast/codec/channel.h"
#include "posecast/pose/kernels/rows.h"

namespace posecast::wire {

// A character's vectors and rotations, as three channels each. They lie in rows, one for each part of a channel and
// each axis, which are padded with channels that stay at 0.
class Triples {
 public:
  // Up to this level, a triple is so often as predicted that one bit says so. At 0 it is asleep, and costs none.
  static constexpr int kQuietLevel = 9;
  // They are coded in groups of this many.
  static constexpr int kGroup = 64;

  explicit Triples(int size = 0);

  int size() const { return size_; }
  int stride() const { return stride_; }
  glm::ivec3 value(int triple) const {
    return {values()[triple], values()[stride_ + triple], values()[2 * stride_ + triple]};
  }
  // New ones are at rest at 0.
  void Insert(int before, int count);

  // All that a decoder needs to join in.
  void WriteState(BitWriter& bits) const;
  void ReadState(BitReader& bits);

  // For the kernels: the first of three rows.
  int32_t* values() { return lines_.front().numbers.data(); }
  const int32_t* values() const { return lines_.front().numbers.data(); }
  int32_t* velocities() { return values() + 3 * stride_; }
  const int32_t* velocities() const { return values() + 3 * stride_; }
  uint8_t* levels() { return reinterpret_cast<uint8_t*>(values() + 6 * stride_); }
  const uint8_t* levels() const { return reinterpret_cast<const uint8_t*>(values() + 6 * stride_); }
  void Prefetch() const { posecast::Prefetch<4>(std::span(lines_), 4 * kGroup); }

 private:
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
