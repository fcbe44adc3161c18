// Lets a long-running subcommand wait for Ctrl-C or SIGTERM, and then shut down gracefully.
#pragma once

#include <algorithm>
#include <chrono>
#include <csignal>

namespace posecast::cli {

// Blocks SIGINT and SIGTERM, so that they stay pending until Wait takes them. Construct it before any other thread
// starts, since a thread inherits its signal mask from the one that starts it.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  // Waits up to `time` for SIGINT or SIGTERM. Returns true as soon as one arrives, or false on timeout.
  bool Wait(std::chrono::nanoseconds time) const {
    const int64_t nanoseconds = std::max<int64_t>(time.count(), 0);
    const timespec timeout{.tv_sec = nanoseconds / 1'000'000'000, .tv_nsec = nanoseconds % 1'000'000'000};
    return sigtimedwait(&signals_, nullptr, &timeout) > 0;
  }

 private:
  sigset_t signals_{};
};

}  // namespace posecast::cli
