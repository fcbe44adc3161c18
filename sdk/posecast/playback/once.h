// A resettable std::once_flag, which lets a character's pose be computed lazily, at most once for each advance of the
// scene.
#pragma once

#include <atomic>
#include <cstdint>

namespace posecast::internal {

// Runs a function at most once between resets, however many threads call Run. A copy starts out as not having run.
class Once {
 public:
  Once() = default;
  Once(const Once& /*other*/) noexcept {}
  Once& operator=(const Once& /*other*/) noexcept {
    Reset();
    return *this;
  }
  ~Once() = default;

  // Lets the work run again. No thread may be in Run.
  void Reset() { state_.store(kWaiting, std::memory_order_relaxed); }

  // Runs `work` unless it has run already, or waits if another thread is running it. `work` must not throw.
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
