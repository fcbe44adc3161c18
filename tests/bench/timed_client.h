// A client that times each character's updates as they arrive, and shows them as a game would.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "bench/twinned_world.h"
#include "posecast/client/link.h"
#include "posecast/player/player.h"

namespace posecast::bench {

// What a TimedClient has measured. The timings of several clients can be added up.
struct UpdateTimings {
  void Add(const UpdateTimings& other);

  // Returns the share of a character's updates that came more than 100 ms after its last, in percent.
  double StallPercent() const;
  // Returns the share of characters in pictures that stood still for want of an update, in percent.
  double FrozenPercent() const { return 100 * static_cast<double>(frozen) / static_cast<double>(drawn); }

  std::vector<double> gaps;    // The seconds from each update to the same character's next.
  std::vector<double> behind;  // For each picture, the seconds by which it was behind the server.
  double oldest_frame = 0;     // The most seconds from a tick until its whole frame had been decoded.
  uint64_t drawn = 0;          // The number of characters in all the pictures.
  uint64_t frozen = 0;
  uint64_t tiers = 0;  // The sum of those characters' tiers.
};

// Returns the value that the share `below` of the values are below.
double Quantile(std::vector<double> values, double below);

// A Player on one link, which is never replaced. One thread at a time may use it.
class TimedClient {
 public:
  // It measures from the time `start`.
  TimedClient(std::unique_ptr<Link> link, double start);

  // Waits for the stream's first frame.
  absl::Status Join();
  // Plays until a little after the time `end`, and measures up to `end`. Fails if the stream ends, or if the
  // time that it shows runs backwards.
  absl::Status Play(const Stopwatch& watch, double end);

  const UpdateTimings& timings() const { return timings_; }
  const EventDigest& events() const { return events_; }

 private:
  // The newest update of one character.
  struct Update {
    uint64_t tick = 0;
    double time = 0;
  };

  // Sends what is due, and handles the next message if one comes within `seconds`.
  absl::Status Exchange(double seconds);
  // Notes the updates that have arrived, and passes them to the playback.
  void TakeArrivals(double now);
  absl::Status Draw(double now);

  std::unique_ptr<Link> link_;
  Player player_;
  const double start_;
  bool is_measuring_ = false;
  double drawn_at_ = 0;
  double shown_tick_ = 0;
  std::vector<std::pair<Frame, double>> undrawn_;  // The frames since the last picture, and when each arrived.
  std::optional<std::vector<EarlyPoses::Pose>> early_poses_;
  std::map<CharacterId, Update> newest_;
  UpdateTimings timings_;
  EventDigest events_;
};

// Steps the world on time until `end`, while the clients play on threads of their own.
// `on_tick` is called with the time of each tick. Fails unless every client has had exactly the world's events.
absl::Status PlayTogether(TwinnedWorld& world, std::span<TimedClient* const> clients, double end,
                          const std::function<void(double time)>& on_tick);

}  // namespace posecast::bench
