#pragma once

#include <atomic>
#include <cstdint>

namespace posecast::internal {

// As std::once_flag, but it can start again. A copy has not run.
class Once {
 public:
  Once() = default;
  Once(const Once& /*other*/) noexcept {}
  Once& operator=(const Once& /*other*/) noexcept {
    Reset();
    return *this;
  }
  ~Once() = default;

  void Reset() { state_.store(kWaiting, std::memory_order_relaxed); }

  // `work` must not throw.
  template <typename Work>
  void Run(Work work) {
    State seen = state_.load(std::memory_order_acquire);
    if (seen == kWaiting && state_.compare_exchange_strong(seen, kRunning, std::memory_order_acquire)) {
      work();
      state_.store(kDone, std::memory_order_release);
      state_.notify_all();
    } else if (seen != kDone) {
      state_.wait(kRunning, std::memory_order_acquire);
    }
  }

 private:
  enum State : uint8_t { kWaiting, kRunning, kDone };

  std::atomic<State> state_ = kWaiting;
};

}  // namespace posecast::internal
