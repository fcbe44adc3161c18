#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "posecast/client/tick_stream.h"
#include "posecast/loadtest/checks.h"
#include "posecast/loadtest/site.h"

namespace posecast::loadtest {

// Holds what one world's clients got against what its server says: its events, its poses, and when its ticks were due.
class Inspector {
 public:
  struct Usage {
    uint64_t server = 0;  // 0 until it has answered.
    double uptime_seconds = 0;
    double cpu_seconds = 0;
    uint64_t memory_bytes = 0;
  };

  explicit Inspector(const Site& site);

  absl::Status Start();
  void Halt() { beat_.Halt(); }
  void Stop() { beat_.Stop(); }
  // Checks what is left, once the clients have gone.
  void Finish();

  // These are for any thread. A frame's age is taken only if it has the time at which it was decoded.
  void Add(Sighting sighting, std::optional<double> decoded_at);
  void Add(std::shared_ptr<const CharacterFrame> pose);
  Usage usage() const;
  // The ticks and frames that should have come since the last that did.
  void CountOverdue(size_t subscribers) const;

 private:
  struct Waiting {
    Sighting sighting;
    std::optional<double> decoded_at;
  };

  void TakeReports(double wait_seconds);
  void PollStatus();
  void CountTick(const TickTime& tick);
  void CheckSightings();
  void CheckPoses();

  const Site& site_;
  const size_t kept_ticks_;
  std::optional<TickStream> reports_;
  EventLedger ledger_;

  std::map<uint64_t, double> due_;  // Of each tick, on the server's clock.
  uint64_t polled_tick_ = 0;
  // The server's clock is this far behind ours, less half of the round trip.
  double least_offset_ = 0;
  double least_round_trip_ = 0;

  mutable std::mutex mutex_;
  std::deque<Waiting> waiting_;
  std::vector<std::shared_ptr<const CharacterFrame>> poses_;
  Usage usage_;
  std::optional<double> framed_at_;  // For any client that is timed.
  double ticked_at_ = Now();         // When it last saw that the world had ticked.

  Beat beat_;
};

}  // namespace posecast::loadtest
