// Flow control for one subscriber's stream.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>

namespace posecast {

// Limits how many of one subscriber's frames may be unacknowledged, like TCP's congestion window. A transport could
// buffer many seconds of frames, which would add lag, so the window is about one round trip's worth. Times are in
// seconds, all on the same clock.
class Pacer {
 public:
  Pacer(double frame_rate, double now);

  // Returns whether the window has room for another frame.
  bool HasRoom() const;
  // Also limits the window to about a round trip's worth of `bytes_per_second`, unless that is 0.
  void SetLinkRate(double bytes_per_second) { link_rate_ = bytes_per_second; }
  // Records that the frame of `tick`, which has `bytes`, was sent at time `now`.
  void Sent(uint64_t tick, size_t bytes, double now);
  // Records that a frame was due, but was skipped because the window was full.
  void Withheld() { ++withheld_; }
  // Records that the client has acknowledged every frame up to `tick`, and updates the round trip and rate estimates.
  void Acknowledged(uint64_t tick, double now);

  // Returns how many frames may be unacknowledged at once.
  size_t window() const;
  bool has_round_trip() const { return round_trip_.has_value(); }
  double round_trip() const { return round_trip_.value_or(kFirstGuess); }
  // Returns how many tiers coarser the subscriber's characters should be, because it persistently lags.
  uint32_t penalty() const { return penalty_; }

 private:
  static constexpr double kFirstGuess = 0.2;  // The round trip until one has been measured.

  // A frame that has not been acknowledged yet.
  struct SentFrame {
    uint64_t tick;
    size_t bytes;
    double sent_at;
    bool is_probe;  // Whether it was sent with nothing else in flight, to measure the round trip.
  };

  // Counts `frames` newly acknowledged frames, and updates `rates_` at the end of each measurement period.
  void MeasureRate(size_t frames, double now);
  // Runs every two seconds or so, and raises or lowers the penalty by how many frames were withheld.
  void Review(double now);

  std::deque<SentFrame> in_flight_;
  size_t bytes_in_flight_ = 0;
  double link_rate_ = 0;
  // The shortest round trip seen, since any other includes queueing. A *probe*, which is a frame sent when nothing else
  // is in flight, measures it afresh.
  std::optional<double> round_trip_;
  bool is_probing_ = false;  // Whether the next frame is to be a probe.
  // A moving average of how much each round trip was shorter than the previous one. Only decreases count, so that a
  // slow reader's growing queue is not mistaken for jitter.
  double jitter_ = 0;
  double last_took_ = 0;  // The last round trip, with its queueing.

  // Frames a second that were acknowledged in each of the last few periods.
  std::array<double, 4> rates_;
  size_t periods_ = 0;  // How many periods have ended.
  std::optional<double> period_start_;
  size_t period_frames_ = 0;  // Frames acknowledged in the current period.

  double reviewed_at_;
  uint32_t sent_ = 0;          // Frames sent since the last review.
  uint32_t withheld_ = 0;      // Frames withheld since the last review.
  bool was_behind_ = false;    // Whether the last review found too many frames withheld.
  uint32_t good_reviews_ = 0;  // Consecutive reviews without lag, since the penalty last fell.
  uint32_t penalty_ = 0;
};

}  // namespace posecast
