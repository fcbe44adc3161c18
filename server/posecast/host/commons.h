#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>

#include "posecast/host/limits.h"
#include "posecast/host/metrics.h"
#include "posecast/host/state_folder.h"
#include "posecast/stream/clip_store.h"

namespace posecast {

// Not a std::atomic<std::shared_ptr>: libstdc++ 12 does not order its loads before a later store.
class SharedCatalog {
 public:
  std::shared_ptr<const graph::Catalog> Get() const {
    const std::lock_guard lock(mutex_);
    return catalog_;
  }

  // The one that it replaces is freed outside the lock.
  void Set(std::shared_ptr<const graph::Catalog> catalog) {
    const std::lock_guard lock(mutex_);
    catalog_.swap(catalog);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const graph::Catalog> catalog_;
};

// What all of a server's worlds share. Any thread may use it.
struct Commons {
  using Clock = std::chrono::steady_clock;

  double UptimeAt(Clock::time_point time) const { return std::chrono::duration<double>(time - started).count(); }

  SharedCatalog catalog;  // The newest edition.
  ServerLimits limits;
  std::filesystem::path log_folder;  // If there is one, each world is recorded there.
  double checkpoint_seconds = 0;
  std::function<void()> return_freed_memory;  // May be null.

  Clock::time_point started = Clock::now();
  ClipStore clips;
  Metrics metrics;
  std::atomic<size_t> characters = 0;
  std::atomic<size_t> subscribers = 0;
  std::unique_ptr<StateFolder> state;  // May be null.
};

}  // namespace posecast
