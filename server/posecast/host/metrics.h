#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <absl/status/status.h>

#include "posecast/host/limits.h"
#include "posecast/wire/status.h"

namespace posecast {

enum class Limit : uint8_t {
  kWorlds,
  kCharacters,
  kSubscribers,
  kBatch,
  kCallRate,
  kWaitingCalls,
  kRequestSize,
  kOpenCalls,
  kQueryWork,
  kConnections
};

// What a server tells Prometheus. No label takes a value that a user chose. Any thread may use it.
class Metrics {
 public:
  // What is read when it is asked for, and not counted as it happens.
  struct Gauges {
    ServerStatus status;
    ServerLimits limits;
    bool is_ready = false;
    double certificate_expires_at = 0;
    int broken_files = 0;
    bool has_broken_assets = false;
    size_t seats = 0;  // Streams that have been started, with those that are still joining or ending.
    size_t open_calls = 0;
    size_t connections = 0;
  };

  Metrics();
  ~Metrics();

  void CountTick(const TickTime& tick, double logic_seconds);
  void CountFrames(uint64_t frames, uint64_t bytes);
  // So that its series is there before its first call.
  void AddMethod(std::string_view method);
  // A stream counts when it ends.
  void CountCall(std::string_view method, absl::StatusCode code);
  void CountJournal(size_t bytes);
  void CountCheckpoint(double seconds);
  void CountRefusal(Limit limit);
  // Counts it, and returns RESOURCE_EXHAUSTED.
  absl::Status Refuse(Limit limit, const std::string& why);

  // In the text format.
  std::string Render(const Gauges& gauges) const;

 private:
  struct Series;
  std::unique_ptr<Series> series_;
};

}  // namespace posecast
