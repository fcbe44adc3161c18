// The server's Prometheus metrics. docs/operations.md lists them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <absl/status/status.h>

#include "posecast/host/limits.h"
#include "posecast/wire/status.h"

namespace posecast {

// The limit that a refusal is counted under, as the label `limit` of posecast_refusals_total.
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

// Counts what a server does, and renders the page that Prometheus scrapes. No label ever has a value that a user chose,
// so the number of series is bounded. Any thread may use this class.
class Metrics {
 public:
  // The values that are read at the time of a scrape, rather than counted as things happen.
  struct Gauges {
    ServerStatus status;
    ServerLimits limits;
    bool is_ready = false;
    double certificate_expires_at = 0;  // The time in seconds since 1970, or 0 without TLS.
    int broken_credentials = 0;         // How many of the two sets of files, for TLS and for tokens, cannot be used.
    bool has_broken_assets = false;
    size_t subscribers = 0;  // The streams that have been started, including those that are still joining or ending.
    size_t open_calls = 0;
    size_t connections = 0;
  };

  Metrics();
  ~Metrics();

  // Records a tick's duration, and whether it was late or shed detail. `logic_seconds` is the part of the tick's busy
  // time that the World itself took.
  void CountTick(const TickTime& tick, double logic_seconds);
  // Counts frames that were sent to subscribers, and their total size.
  void CountFrames(uint64_t frames, uint64_t bytes);
  // Creates a method's series with a count of 0, so that the series exists before the method's first call.
  void AddMethod(std::string_view method);
  // Counts a call or a stream that has ended.
  void CountCall(std::string_view method, absl::StatusCode code);
  void CountJournalBytes(size_t bytes);
  // Records that a checkpoint took `seconds` to write.
  void CountCheckpoint(double seconds);
  // Counts a request that was refused for exceeding `limit`.
  void CountRefusal(Limit limit);
  // Counts a refusal, and returns RESOURCE_EXHAUSTED with `why` as its message.
  absl::Status Refuse(Limit limit, const std::string& why);

  // Returns all the metrics in Prometheus's text format.
  std::string Render(const Gauges& gauges) const;

 private:
  struct Series;
  std::unique_ptr<Series> series_;
};

}  // namespace posecast
