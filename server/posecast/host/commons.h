#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <memory>

#include "posecast/host/limits.h"
#include "posecast/host/metrics.h"
#include "posecast/host/state_folder.h"
#include "posecast/stream/clip_store.h"

namespace posecast {

// What all of a server's worlds share. Any thread may use it.
struct Commons {
  using Clock = std::chrono::steady_clock;

  double UptimeAt(Clock::time_point time) const { return std::chrono::duration<double>(time - started).count(); }

  std::atomic<std::shared_ptr<const graph::Catalog>> catalog;  // The newest edition.
  ServerLimits limits;
  std::filesystem::path log_folder;  // If there is one, each world is recorded there.
  double checkpoint_seconds = 0;

  Clock::time_point started = Clock::now();
  ClipStore clips;
  Metrics metrics;
  std::atomic<size_t> characters = 0;
  std::atomic<size_t> subscribers = 0;
  std::unique_ptr<StateFolder> state;  // May be null.
};

}  // namespace posecast
