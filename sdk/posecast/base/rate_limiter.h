// Limits the rate of calls, messages or bytes.
#pragma once

#include <algorithm>

namespace posecast {

// A token bucket. It allows `rate` units a second on average, and two seconds' worth at once. Times are in seconds on
// any steady clock. It is not thread-safe.
class RateLimiter {
 public:
  explicit RateLimiter(double rate) : rate_(rate) {}

  // Takes `cost` units. Returns false, and takes nothing, if that would exceed the limit.
  bool TryAcquire(double cost, double now) {
    const double full_at = std::max(full_at_, now) + cost / rate_;
    if (full_at > now + kBurstSeconds) return false;
    full_at_ = full_at;
    return true;
  }
  // Returns whether the bucket is full, so that a new limiter would behave the same.
  bool IsIdle(double now) const { return full_at_ <= now; }

 private:
  static constexpr double kBurstSeconds = 2;

  double rate_;
  double full_at_ = 0;  // The time at which the bucket will be full again.
};

}  // namespace posecast
