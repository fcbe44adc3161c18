#pragma once

#include <algorithm>
#include <cmath>

#include <glm/gtc/quaternion.hpp>

#include "posecast/codec/bits.h"

namespace posecast::wire {

// A whole number over time, as both ends of a chain know it. What is sent is how far it is from the prediction, in a
// code that adapts to how far that has lately been. Arithmetic wraps, so that any bytes decode to something.
class Channel {
 public:
  static constexpr int kWidest = 24;

  Channel() = default;
  Channel(int32_t value, int32_t velocity, int level) : value_(value), velocity_(velocity), level_(level) {}

  int32_t value() const { return static_cast<int32_t>(value_); }
  int32_t velocity() const { return static_cast<int32_t>(velocity_); }
  // A velocity of one unit is as likely to be rounding.
  int32_t predicted() const { return static_cast<int32_t>(value_ + (velocity_ + 1 <= 2 ? 0 : velocity_)); }
  uint32_t MissOf(int32_t value) const {
    return Fold(static_cast<int32_t>(static_cast<uint32_t>(value) - static_cast<uint32_t>(predicted())));
  }

  // Eight times the usual width of its misses, in bits.
  int level() const { return level_; }
  int width() const { return std::min((level_ + 1) / 8, kWidest); }
  bool is_idle() const { return (velocity_ | level_) == 0; }

  void Move(uint32_t miss) {
    const uint32_t value = static_cast<uint32_t>(predicted()) + static_cast<uint32_t>(Unfold(miss));
    const int miss_width = std::bit_width(miss);
    // A sudden jump, such as a loop's seam, says nothing of the speed after it.
    if (miss_width <= width() + 8) velocity_ = value - value_;
    value_ = value;
    level_ = (3 * level_ + 8 * miss_width) / 4;
  }

  // At rest there.
  void Start(int32_t value) { *this = {value, 0, 0}; }

  void WriteState(BitWriter& bits) const {
    bits.Count(Fold(value()));
    if (bits.Flag(is_idle())) return;
    bits.Number(level_, 4);
    bits.Number(Fold(static_cast<int32_t>(velocity_)), width());
  }

  void ReadState(BitReader& bits) {
    Start(Unfold(static_cast<uint32_t>(bits.Count())));
    if (bits.Flag()) return;
    level_ = static_cast<int>(std::min(bits.Number(4), 255u));
    velocity_ = static_cast<uint32_t>(Unfold(bits.Number(width())));
  }

  bool operator==(const Channel&) const = default;

 private:
  uint32_t value_ = 0;
  uint32_t velocity_ = 0;
  int level_ = 0;
};

// To the nearest. What is out of range, or not a number, stays in range.
inline int32_t Round(float units) {
  constexpr float kMost = 0x1p31f - 128;
  return static_cast<int32_t>(units > -kMost ? std::min(units + std::copysign(0.5f, units), kMost) : -kMost);
}
inline glm::ivec3 Round(const glm::vec3& units) { return {Round(units.x), Round(units.y), Round(units.z)}; }

// Modified Rodrigues parameters: the axis, times the tangent of a quarter of the angle. They need no square root
// either way, and an error in them is at most a quarter of that in the angle.
inline glm::vec3 ToRodrigues(const glm::quat& q) {
  return glm::vec3(q.x, q.y, q.z) * (std::copysign(1.0f, q.w) / (1 + std::abs(q.w)));
}

inline glm::quat FromRodrigues(const glm::vec3& p) {
  const float scale = 2 / (1 + glm::dot(p, p));
  return {scale - 1, p * scale};
}

}  // namespace posecast::wire
