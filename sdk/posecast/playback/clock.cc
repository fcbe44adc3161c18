#include "posecast/playback/clock.h"

#include <algorithm>

#include "posecast/base/assert.h"

namespace posecast {
namespace {

// Jitter is measured over the frames of this many seconds, and over at most this many frames.
constexpr double kJitterWindowSeconds = 3;
constexpr size_t kMostArrivals = 1024;
// The jitter is never more than the worst of the frames of this many seconds.
constexpr double kCalmSeconds = 1;
// The delay is long enough for this fraction of frames to arrive in time. Later frames cause a stall, which is better
// than a delay that always allows for them.
constexpr double kShareOnTime = 0.9;
constexpr double kMarginSeconds = 0.01;  // A safety margin that is added to the delay.

// To correct drift, the clock's rate changes by kDriftGain for each second of error. The rate is clamped between
// kSlowest and kFastest, so that the correction is hard to see.
constexpr double kDriftGain = 2.5;
constexpr double kSlowest = 0.5;
constexpr double kFastest = 1.25;
// A clock that is further behind than this jumps instead of catching up.
constexpr double kMostLagSeconds = 0.25;

}  // namespace

void PlaybackClock::MeasureJitter() {
  POSECAST_ASSERT(!arrivals_.empty());
  for (const auto& [time, age] : arrivals_) recent_.push_back({time, now_ - age});
  arrivals_.clear();
  newest_ = recent_.back().time;
  while (recent_.size() > kMostArrivals || recent_.front().at < recent_.back().at - kJitterWindowSeconds)
    recent_.pop_front();

  std::vector<double> lateness(recent_.size());
  std::ranges::transform(recent_, lateness.begin(), [](const Arrival& arrival) { return arrival.at - arrival.time; });
  std::ranges::sort(lateness);
  least_lateness_ = lateness.front();
  jitter_ = lateness[static_cast<size_t>(kShareOnTime * static_cast<double>(lateness.size() - 1))] - least_lateness_;

  // Once frames arrive on time again, as after congestion, the late ones still in the window stop counting as jitter.
  double latest = least_lateness_;
  for (const auto& [time, at] : recent_) {
    if (at > recent_.back().at - kCalmSeconds) latest = std::max(latest, at - time);
  }
  jitter_ = std::min(jitter_, latest - least_lateness_);
}

double PlaybackClock::Advance(double seconds, double spacing) {
  seconds = seconds > 0 ? std::min(seconds, 1e6) : 0;
  now_ += seconds;
  if (!arrivals_.empty()) MeasureJitter();
  POSECAST_ASSERT(!recent_.empty());
  delay_ = std::max({spacing, options_.min_delay_seconds,
                     std::min(spacing + 1.25 * jitter_ + kMarginSeconds, options_.max_delay_seconds)});

  const double wanted = now_ - least_lateness_ - delay_;
  const double lag = wanted - (shown_ + seconds);
  const double correction = lag * std::min(kDriftGain * seconds, 1.0);
  const double furthest = std::max(newest_, reachable_) + options_.max_extrapolation_seconds;
  const double next = lag > kMostLagSeconds
                          ? wanted
                          : shown_ + std::clamp(seconds + correction, kSlowest * seconds, kFastest * seconds);
  shown_ = has_started_ ? std::max(shown_, std::min(next, furthest)) : std::min(wanted, furthest);
  has_started_ = true;
  return shown_;
}

void PlaybackClock::SkipTo(double time) {
  if (!arrivals_.empty()) MeasureJitter();
  shown_ = time;
  has_started_ = true;
}

}  // namespace posecast
