#include "posecast/stream/subscriber/pacer.h"

#include <algorithm>
#include <utility>

namespace posecast {
namespace {

// Slack that is added to the round trip when sizing the window. It covers a client that acknowledges only once per
// rendered frame, and a little jitter.
constexpr double kAllowanceSeconds = 0.06;
constexpr double kLongestRoundTrip = 2;  // Samples of the round trip are clamped to this, in seconds.
constexpr double kMostJitter = 0.1;      // Samples of jitter are clamped to this, in seconds.
constexpr size_t kLargestWindow = 256;   // In frames.
// The rate of acknowledgements is measured over periods of this length.
constexpr double kPeriodSeconds = 0.5;
// The first period is short. Until it ends the rate is a guess, and a slow reader's queue grows.
constexpr double kFirstPeriodSeconds = 0.12;
constexpr double kReviewSeconds = 2;       // The time between two calls of Review.
constexpr uint32_t kReviewsToRecover = 5;  // This many good reviews in a row lower the penalty by one tier.
constexpr uint32_t kHighestPenalty = 4;

}  // namespace

Pacer::Pacer(double frame_rate, double now) : reviewed_at_(now) { rates_.fill(frame_rate); }

// The window is sized by the rate at which the client acknowledges frames, not the rate at which they are produced.
// That keeps a slow reader's queue short.
size_t Pacer::window() const {
  const double frames = std::ranges::max(rates_) * (round_trip() + kAllowanceSeconds + 3 * jitter_) + 1;
  return static_cast<size_t>(std::clamp<double>(frames, 2, kLargestWindow));
}

bool Pacer::HasRoom() const {
  if (in_flight_.size() >= (is_probing_ ? 1 : window())) return false;
  // The oldest frame does not count, or the link would idle for a round trip after each large one.
  return link_rate_ == 0 || in_flight_.empty() ||
         static_cast<double>(bytes_in_flight_ - in_flight_.front().bytes) <= link_rate_ * round_trip();
}

void Pacer::Sent(uint64_t tick, size_t bytes, double now) {
  in_flight_.push_back({tick, bytes, now, std::exchange(is_probing_, false)});
  bytes_in_flight_ += bytes;
  ++sent_;
}

void Pacer::Acknowledged(uint64_t tick, double now) {
  size_t frames = 0;
  for (; !in_flight_.empty() && in_flight_.front().tick <= tick; in_flight_.pop_front(), ++frames) {
    bytes_in_flight_ -= in_flight_.front().bytes;
    const double took = std::min(now - in_flight_.front().sent_at, kLongestRoundTrip);
    round_trip_ = in_flight_.front().is_probe ? took : std::min(took, round_trip_.value_or(took));
    if (in_flight_.front().tick != tick) continue;
    jitter_ += (std::clamp(std::exchange(last_took_, took) - took, 0.0, kMostJitter) - jitter_) / 32;
  }
  MeasureRate(frames, now);
  if (now - reviewed_at_ >= kReviewSeconds) Review(now);
}

// Only an acknowledgement ends a period, so a client that freezes does not lose the rate that it had.
void Pacer::MeasureRate(size_t frames, double now) {
  if (!period_start_) {
    if (frames > 0) period_start_ = now;
    return;
  }
  period_frames_ += frames;
  const double seconds = now - *period_start_;
  if (seconds < (periods_ == 0 ? kFirstPeriodSeconds : kPeriodSeconds)) return;
  if (periods_ == 0) rates_.fill(0);
  rates_[periods_++ % rates_.size()] = static_cast<double>(std::exchange(period_frames_, 0)) / seconds;
  period_start_ = now;
}

// One review that goes badly may be a single stall. After two, either the round trip has grown or the client is slow.
void Pacer::Review(double now) {
  const bool is_behind = 3 * std::exchange(withheld_, 0) > std::exchange(sent_, 0);
  if (is_behind && was_behind_) {
    is_probing_ = true;
    penalty_ = std::min(penalty_ + 1, kHighestPenalty);
  }
  was_behind_ = is_behind;
  good_reviews_ = is_behind ? 0 : good_reviews_ + 1;
  if (good_reviews_ >= kReviewsToRecover && penalty_ > 0) {
    --penalty_;
    good_reviews_ = 0;
  }
  reviewed_at_ = now;
}

}  // namespace posecast
