#pragma once

#include <algorithm>
#include <chrono>
#include <csignal>

namespace posecast::cli {

// Holds Ctrl-C and SIGTERM until they are waited for. It must be made before any thread, since those inherit that.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  // Whether one came in that time.
  bool Wait(std::chrono::nanoseconds time) const {
    const int64_t nanoseconds = std::max<int64_t>(time.count(), 0);
    const timespec timeout{.tv_sec = nanoseconds / 1'000'000'000, .tv_nsec = nanoseconds % 1'000'000'000};
    return sigtimedwait(&signals_, nullptr, &timeout) > 0;
  }

 private:
  sigset_t signals_{};
};

}  // namespace posecast::cli
