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
  // What the server that has this world last said about its own process.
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
  // Records the ticks and frames that should have come since the last ones that did, as if they came now.
  void RecordOverdue(size_t subscribers) const;

 private:
  // A frame that cannot be checked until the server has reported its tick.
  struct QueuedFrame {
    ReceivedEvents received;
    std::optional<double> decoded_at;
  };

  // Stores the events of the tick reports that have arrived, waiting up to that long for the first.
  void TakeReports(double wait_seconds);
  // Asks the server for its status, to update the usage, match the two clocks and record the new ticks.
  void PollStatus();
  // Records one tick's time, and whether it was late or shed detail.
  void RecordTick(const TickTime& tick);
  // Checks the events, and records the age, of each queued frame whose tick the server has reported.
  void CheckFrames();
  void CheckPoses();

  const WorldContext& context_;
  const size_t kept_ticks_;
  std::optional<TickStream> reports_;  // Empty once the stream of reports has failed.
  ReportedEvents reported_events_;

  std::map<uint64_t, double> due_;  // When each recent tick was due, on the server's clock.
  uint64_t polled_tick_ = 0;        // The world's tick in the last status.
  // The smallest lead of our clock over the server's, and the shortest round trip, of any poll. The server's clock is
  // behind ours by the first minus half of the second.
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
