#pragma once

#include <algorithm>

namespace posecast {

// Lets something happen so often a second on average, and two seconds' worth of it at once.
class Allowance {
 public:
  explicit Allowance(double rate) : rate_(rate) {}

  bool Take(double cost, double now) {
    const double clear_at = std::max(clear_at_, now) + cost / rate_;
    if (clear_at > now + kBurstSeconds) return false;
    clear_at_ = clear_at;
    return true;
  }
  bool IsUnused(double now) const { return clear_at_ <= now; }

 private:
  static constexpr double kBurstSeconds = 2;

  double rate_;
  double clear_at_ = 0;  // When all that was taken will have been earned back.
};

}  // namespace posecast
