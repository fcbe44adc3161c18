// The prediction of one number from frame to frame, and the conversions between poses and such numbers.
#pragma once

#include <algorithm>
#include <cmath>

#include <glm/gtc/quaternion.hpp>

#include "posecast/codec/bits.h"

namespace posecast::wire {

// One integer that changes over time, in the state that the encoder and the decoder both keep of it. An update sends
// only the *miss*, which is how far the new value is from the prediction, in a code that adapts to the size of recent
// misses. Arithmetic wraps, so that any bytes decode to something.
class Channel {
 public:
  static constexpr int kWidest = 24;  // The limit of width().

  Channel() = default;
  Channel(int32_t value, int32_t velocity, int level) : value_(value), velocity_(velocity), level_(level) {}

  int32_t value() const { return static_cast<int32_t>(value_); }
  int32_t velocity() const { return static_cast<int32_t>(velocity_); }
  // Returns the expected next value. A velocity of one unit is as likely to be rounding, so it is ignored.
  int32_t predicted() const { return static_cast<int32_t>(value_ + (velocity_ + 1 <= 2 ? 0 : velocity_)); }
  // Returns the miss that Move takes to reach `value`.
  uint32_t MissOf(int32_t value) const {
    return ZigZag(static_cast<int32_t>(static_cast<uint32_t>(value) - static_cast<uint32_t>(predicted())));
  }

  // Returns a running average of the bit widths of its misses, times eight.
  int level() const { return level_; }
  // Returns the width to give BitWriter::Number for the next miss.
  int width() const { return std::min((level_ + 1) / 8, kWidest); }
  bool is_idle() const { return (velocity_ | level_) == 0; }

  // Moves on to the next value, which is `miss` away from the prediction.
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

  // These write and read the whole state, for a key.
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

// Rounds to the nearest integer. A value that is out of range, or is not a number, gives one at the end of the range.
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
