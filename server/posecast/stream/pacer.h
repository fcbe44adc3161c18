#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>

namespace posecast {

// Decides when one subscriber may be sent a frame. A transport's buffers hold many seconds of frames, so only about a
// round trip's worth may be unacknowledged. Times are in seconds on any one clock.
class Pacer {
 public:
  Pacer(double frame_rate, double now);

  bool HasRoom() const { return in_flight_.size() < (is_probing_ ? 1 : window()); }
  void Sent(uint64_t tick, double now);
  // A frame was due, and there was no room.
  void Withheld() { ++withheld_; }
  void Acknowledged(uint64_t tick, double now);

  // Frames.
  size_t window() const;
  double round_trip() const { return round_trip_.value_or(kFirstGuess); }
  // By how many tiers it has been coarsened for staying behind.
  uint32_t penalty() const { return penalty_; }

 private:
  static constexpr double kFirstGuess = 0.2;

  struct Flight {
    uint64_t tick;
    double sent_at;
    bool is_probe;
  };

  void MeasureRate(size_t frames, double now);
  void Review(double now);

  std::deque<Flight> in_flight_;
  // The least seen, since any other includes queueing. A probe, which is sent when nothing is in flight, renews it.
  std::optional<double> round_trip_;
  bool is_probing_ = false;
  // By how much a round trip has lately been shorter than the one before. A slow reader's queue does not look like
  // that.
  double jitter_ = 0;
  double last_took_ = 0;

  // Frames a second that were acknowledged in each of the last few periods.
  std::array<double, 4> rates_;
  size_t periods_ = 0;
  std::optional<double> period_start_;
  size_t period_frames_ = 0;

  double reviewed_at_;
  uint32_t sent_ = 0;
  uint32_t withheld_ = 0;
  bool was_behind_ = false;
  uint32_t good_reviews_ = 0;
  uint32_t penalty_ = 0;
};

}  // namespace posecast
