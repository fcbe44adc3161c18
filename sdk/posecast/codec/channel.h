// Predictive coding of one integer from frame to frame, and helpers that quantize positions and rotations to integers.
#pragma once

#include <algorithm>
#include <cmath>

#include <glm/gtc/quaternion.hpp>

#include "posecast/codec/bits.h"

namespace posecast::wire {

// Predicts one integer that changes over time, by linear extrapolation. The encoder and the decoder keep identical
// copies. An update sends only the *miss*: the prediction's residual, ZigZag-encoded, in a code that adapts to the size
// of recent misses. Arithmetic wraps, so that any bytes decode to something.
class Channel {
 public:
  static constexpr int kWidest = 24;  // The largest value that width() returns.

  Channel() = default;
  Channel(int32_t value, int32_t velocity, int level) : value_(value), velocity_(velocity), level_(level) {}

  int32_t value() const { return static_cast<int32_t>(value_); }
  // Returns the value's last change from one update to the next, not counting sudden jumps.
  int32_t velocity() const { return static_cast<int32_t>(velocity_); }
  // Returns the expected next value. A velocity of one unit may be only rounding noise, so it is ignored.
  int32_t predicted() const { return static_cast<int32_t>(value_ + (velocity_ + 1 <= 2 ? 0 : velocity_)); }
  // Returns the miss to send for `value`: its ZigZag-encoded difference from predicted().
  uint32_t MissOf(int32_t value) const {
    return ZigZag(static_cast<int32_t>(static_cast<uint32_t>(value) - static_cast<uint32_t>(predicted())));
  }

  // Returns a running average of the bit widths of recent misses, times eight.
  int level() const { return level_; }
  // Returns the width to give BitWriter::Number for the next miss.
  int width() const { return std::min((level_ + 1) / 8, kWidest); }
  // Returns whether the velocity and the level are both 0, so that the value alone is the whole state.
  bool is_idle() const { return (velocity_ | level_) == 0; }

  // Advances to the next value, which is the prediction corrected by `miss`, and updates the velocity and the level.
  void Move(uint32_t miss) {
    const uint32_t value = static_cast<uint32_t>(predicted()) + static_cast<uint32_t>(UnZigZag(miss));
    const int miss_width = std::bit_width(miss);
    // A sudden jump, such as a loop's seam, says nothing of the speed after it.
    if (miss_width <= width() + 8) velocity_ = value - value_;
    value_ = value;
    level_ = (3 * level_ + 8 * miss_width) / 4;
  }

  // Resets the channel to stand still at `value`.
  void Start(int32_t value) { *this = {value, 0, 0}; }

  // These write and read the whole state, for a key (see character_codec.h).
  void WriteState(BitWriter& bits) const {
    bits.Count(ZigZag(value()));
    if (bits.Flag(is_idle())) return;
    bits.Number(level_, 4);
    bits.Number(ZigZag(static_cast<int32_t>(velocity_)), width());
  }

  void ReadState(BitReader& bits) {
    Start(UnZigZag(static_cast<uint32_t>(bits.Count())));
    if (bits.Flag()) return;
    level_ = static_cast<int>(std::min(bits.Number(4), 255u));
    velocity_ = static_cast<uint32_t>(UnZigZag(bits.Number(width())));
  }

  bool operator==(const Channel&) const = default;

 private:
  uint32_t value_ = 0;
  uint32_t velocity_ = 0;
  int level_ = 0;
};

// Rounds to the nearest integer. A value that is out of range is clamped, and NaN gives the lowest result.
inline int32_t Round(float units) {
  constexpr float kMost = 0x1p31f - 128;
  return static_cast<int32_t>(units > -kMost ? std::min(units + std::copysign(0.5f, units), kMost) : -kMost);
}
inline glm::ivec3 Round(const glm::vec3& units) { return {Round(units.x), Round(units.y), Round(units.z)}; }

// These convert a rotation to modified Rodrigues parameters and back: the axis, times the tangent of a quarter of the
// angle. They need no square root either way, and an error in them is at most a quarter of that in the angle.
inline glm::vec3 ToRodrigues(const glm::quat& q) {
  return glm::vec3(q.x, q.y, q.z) * (std::copysign(1.0f, q.w) / (1 + std::abs(q.w)));
}

inline glm::quat FromRodrigues(const glm::vec3& p) {
  const float scale = 2 / (1 + glm::dot(p, p));
  return {scale - 1, p * scale};
}

}  // namespace posecast::wire
