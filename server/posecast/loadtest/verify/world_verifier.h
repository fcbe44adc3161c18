// Checks, during a load test, that a world's clients get what its server has.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "posecast/client/tick_stream.h"
#include "posecast/loadtest/load/world_context.h"
#include "posecast/loadtest/verify/checks.h"

namespace posecast::loadtest {

// Compares what one world's clients received with what the server reports: its events, its poses, and when its ticks
// were due. It also records the server's tick times and its use of resources. Clients queue their frames from their own
// threads, and the verifier's thread checks them a few times a second.
class WorldVerifier {
 public:
  // The resource usage that the world's server last reported for its process.
  struct Usage {
    uint64_t server = 0;  // The server's id, or 0 until it has answered.
    double uptime_seconds = 0;
    double cpu_seconds = 0;
    uint64_t memory_bytes = 0;
  };

  explicit WorldVerifier(const WorldContext& context);

  // Starts to follow the world's tick reports, and starts the thread.
  absl::Status Start();
  // Asks the thread to stop, and returns at once.
  void RequestStop() { thread_.RequestStop(); }
  // Stops the thread, and waits for it.
  void Stop() { thread_.Stop(); }
  // Stops the thread, and checks the frames that are still queued. Call this once the clients have been destroyed.
  void Finish();

  // Queues a frame's events to be checked. The frame's age is recorded too if `decoded_at` is given. Any thread may
  // call this and the three methods below.
  void Add(ReceivedEvents received, std::optional<double> decoded_at);
  // Queues a decoded pose to be compared with the server's.
  void Add(std::shared_ptr<const CharacterFrame> pose);
  Usage usage() const;
  // Records the overdue ticks as late, and the overdue frames of `subscribers` clients as if they arrived now.
  void RecordOverdue(size_t subscribers) const;

 private:
  // A frame that cannot be checked until the server has reported its tick.
  struct QueuedFrame {
    ReceivedEvents received;
    std::optional<double> decoded_at;
  };

  // Stores the events of the tick reports that have arrived, waiting up to `wait_seconds` for the first.
  void TakeReports(double wait_seconds);
  // Fetches the server's status. Updates the usage and the estimate of the clock offset, and records the new ticks.
  void PollStatus();
  // Records one tick's time, and whether it was late or shed detail.
  void RecordTick(const TickTime& tick);
  // Checks the events, and records the age, of each queued frame whose tick the server has reported.
  void CheckFrames();
  // Asks the server for the true joint positions of each queued pose, and records the error.
  void CheckPoses();

  const WorldContext& context_;
  const size_t kept_ticks_;            // How many ticks of events and due times to keep.
  std::optional<TickStream> reports_;  // Empty once the stream of reports has failed.
  ReportedEvents reported_events_;

  std::map<uint64_t, double> due_;  // When each recent tick was due, on the server's clock.
  uint64_t polled_tick_ = 0;        // The world's tick in the last status.
  // The smallest lead of our clock over the server's, and the shortest round trip, seen in any poll. The clock offset
  // is estimated as `least_offset_ - least_round_trip_ / 2`.
  double least_offset_ = 0;
  double least_round_trip_ = 0;

  mutable std::mutex mutex_;  // Guards the members from here to `ticked_at_`.
  std::deque<QueuedFrame> queued_frames_;
  std::vector<std::shared_ptr<const CharacterFrame>> queued_poses_;
  Usage usage_;
  std::optional<double> last_frame_at_;  // When any timed client last decoded a frame.
  double ticked_at_ = Now();             // When a poll last showed that the world had ticked.

  PeriodicThread thread_;
};

}  // namespace posecast::loadtest
