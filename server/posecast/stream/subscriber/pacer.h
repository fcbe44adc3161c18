// Flow control for one subscriber's stream.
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

  // Returns whether another frame may be sent now.
  bool HasRoom() const { return in_flight_.size() < (is_probing_ ? 1 : window()); }
  void Sent(uint64_t tick, double now);
  // Notes that a frame was due, and there was no room for it.
  void Withheld() { ++withheld_; }
  // Notes that the client has dealt with every frame up to that tick.
  void Acknowledged(uint64_t tick, double now);

  // Returns how many frames may be unacknowledged at once.
  size_t window() const;
  double round_trip() const { return round_trip_.value_or(kFirstGuess); }
  // Returns by how many tiers the subscriber is coarsened for staying behind.
  uint32_t penalty() const { return penalty_; }

 private:
  static constexpr double kFirstGuess = 0.2;  // The round trip until one has been measured.

  // A frame that has not been acknowledged yet.
  struct SentFrame {
    uint64_t tick;
    double sent_at;
    bool is_probe;
  };

  // Counts acknowledged frames, and updates `rates_` at the end of each period.
  void MeasureRate(size_t frames, double now);
  // Runs every two seconds or so, and raises or lowers the penalty by how many frames were withheld.
  void Review(double now);

  std::deque<SentFrame> in_flight_;
  // The shortest round trip seen, since any other includes queueing. A *probe*, which is a frame sent when nothing else
  // is in flight, measures it afresh.
  std::optional<double> round_trip_;
  bool is_probing_ = false;
  // By how much a round trip has lately been shorter than the one before. A slow reader's growing queue does not count
  // as jitter this way.
  double jitter_ = 0;
  double last_took_ = 0;  // The last round trip, with its queueing.

  // Frames a second that were acknowledged in each of the last few periods.
  std::array<double, 4> rates_;
  size_t periods_ = 0;
  std::optional<double> period_start_;
  size_t period_frames_ = 0;

  double reviewed_at_;
  uint32_t sent_ = 0;      // Frames sent since the last review.
  uint32_t withheld_ = 0;  // Frames withheld since the last review.
  bool was_behind_ = false;
  uint32_t good_reviews_ = 0;
  uint32_t penalty_ = 0;
};

}  // namespace posecast
