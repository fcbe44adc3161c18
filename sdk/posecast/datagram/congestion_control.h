// Estimates a link's round trip, its loss and its capacity from the receiver's reports.
#pragma once

#include <cstdint>
#include <optional>

namespace posecast::wire {

// Decides how fast a sender may send. The sign of congestion is a queue, which shows as a round trip that is long and
// still growing. Loss alone is taken to be random, unless it is so heavy that the link must be dropping what it cannot
// carry. Times are in seconds on one steady clock.
class CongestionControl {
 public:
  // What one report says.
  struct Feedback {
    double sent_at;     // When the datagram that the receiver has timed was sent.
    double arrived_at;  // When the report would have come back, had the receiver sent it at once.
    // The bytes that were sent up to the newest datagram that has arrived, and how many have arrived. Both count from
    // the previous report.
    uint64_t sent_bytes;
    uint64_t received_bytes;
  };

  void Update(const Feedback& feedback, double now);

  // Returns a running average of the round trip, with its queueing.
  double round_trip() const { return round_trip_; }
  // Returns a time within which nearly every round trip ends.
  double longest_round_trip() const { return round_trip_ + 4 * deviation_; }
  // Returns the share of recent bytes that were lost.
  double loss() const;
  // Returns how many bytes a second a stream may plan for, or nothing unless the link has lately been congested.
  std::optional<double> Capacity(double now) const;
  // Returns how much padding to add, as a share of the data. Padding finds out whether the link carries more. It can
  // stop at once if it does not, whereas a stream takes a second to get coarser.
  double Padding(double now) const;
  // Returns how many bytes a second to space datagrams out at.
  double PacingRate(double now) const;

 private:
  // The state of the link at the start of a measurement.
  struct Mark {
    double time;
    uint64_t received_bytes;
    double round_trip;
  };

  void MeasureRoundTrip(double sample);
  // Returns the bytes a second that have arrived between two marks.
  static double RateBetween(const Mark& earlier, const Mark& later);
  bool IsLossHeavy() const;
  // Returns the most bytes a second to send, with padding, or nothing unless the link has lately been congested.
  std::optional<double> Limit(double now) const;
  // Returns whether the limit has risen past the rate that last congested the link, so that congestion is expected.
  bool IsProbing(double now) const;
  // Returns whether a clean link has begun to lose datagrams beyond the rate that last congested it. A link with
  // hardly any queue gives no other sign.
  bool HasProbeCausedLoss(double now);
  // Backs off if the round trip shows a queue that grows, or that has not drained since the last time.
  void WatchQueue(const Mark& present);
  // Takes `rate` for what the link carries, and sends a little less so that the queue drains.
  void BackOff(double rate, double doubling_seconds, double now);

  double round_trip_ = 0.2;
  double deviation_ = 0.05;
  std::optional<double> base_round_trip_;  // The round trip without any queue.
  double last_sample_ = 0;
  // A running average of how much each round trip was shorter than the last. A growing queue adds nothing to it.
  // It starts high, so that a new link's jitter is not taken for a queue before it has been measured.
  double jitter_ = 0.015;

  double last_sent_at_ = 0;  // The `sent_at` of the last report.
  uint64_t received_bytes_ = 0;
  double recent_sent_ = 0;  // These two sums forget older bytes gradually.
  double recent_lost_ = 0;
  std::optional<Mark> period_start_;  // The start of the present measurement of `rate_`.
  double rate_ = 0;                   // The most bytes a second that have lately arrived.

  std::optional<Mark> queue_start_;  // The first of the unbroken series of long round trips, if the last was long.
  // How often the round trip has risen noticeably in that series, and to what.
  int rises_ = 0;
  double risen_to_ = 0;
  // Whether the sender has backed off because the round trip stayed long. If that does not help, the route is new.
  bool has_stood_ = false;
  std::optional<double> backed_off_at_;
  double backed_off_to_ = 0;
  double doubling_seconds_ = 0;  // How long the limit takes to double from there.
  // These two are as of when probing began.
  double lost_before_probe_ = 0;
  bool was_clean_before_probe_ = false;
};

}  // namespace posecast::wire
