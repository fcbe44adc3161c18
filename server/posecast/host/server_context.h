// The settings and resources that all the worlds and calls of one server share.
#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>

#include "posecast/host/limits.h"
#include "posecast/host/metrics.h"
#include "posecast/host/seconds.h"
#include "posecast/host/state/state_folder.h"
#include "posecast/stream/session/file_store.h"

namespace posecast {

namespace graph {
class Catalog;
}

// A pointer to a catalog that any thread may read or replace. It is not a std::atomic<std::shared_ptr>, because
// libstdc++ 12 does not order that type's loads before a later store.
class SharedCatalog {
 public:
  std::shared_ptr<const graph::Catalog> Get() const {
    const std::lock_guard lock(mutex_);
    return catalog_;
  }

  // Replaces the catalog. The old one is released outside the lock.
  void Set(std::shared_ptr<const graph::Catalog> catalog) {
    const std::lock_guard lock(mutex_);
    catalog_.swap(catalog);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const graph::Catalog> catalog_;
};

// What all of a server's worlds share. The settings are filled in before any world exists and never change, and the
// other members are thread-safe. So any thread may use it.
struct ServerContext {
  using Clock = std::chrono::steady_clock;

  // Returns the seconds from the server's start until `time`.
  double UptimeAt(Clock::time_point time) const { return ToSeconds(time - started_at); }

  SharedCatalog catalog;  // The newest edition of the assets.

  // These settings are copied from ServerOptions, which explains them.
  ServerLimits limits;
  std::filesystem::path log_folder;
  bool logs_queries = false;  // Whether those logs have the hit queries too.
  double checkpoint_seconds = 0;
  std::function<void()> return_freed_memory;
  std::string udp_address;  // What subscribers are told of the UDP port, or empty if there is none.

  Clock::time_point started_at = Clock::now();
  ClipStore clips;
  FileStore files{clips};
  Metrics metrics;
  std::atomic<size_t> characters = 0;   // The total of all worlds, which each changes through a QuotaLease.
  std::atomic<size_t> subscribers = 0;  // The total of all streams, which each changes through a QuotaLease.
  std::unique_ptr<StateFolder> state;   // Null if the server saves nothing.
};

}  // namespace posecast
