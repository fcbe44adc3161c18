#include "posecast/prediction/prediction_clock.h"

#include <algorithm>

namespace posecast::prediction {
namespace {

constexpr double kSpareSeconds = 0.01;   // A safety margin that is added to the lead.
constexpr double kLongestExtra = 1;      // In seconds.
constexpr double kLongestLead = 2;       // The clock stops this many seconds ahead of the newest frame.
constexpr double kLongestOverrun = 0.5;  // It stops sooner if frames are this many seconds overdue.

constexpr double kShrinkRate = 0.02;  // The seconds that the extra loses in each second of a try.

// To correct drift, the clock's rate changes by kLeadGain for each second of error, within these limits. It jumps if it
// is further behind than kJumpSeconds.
constexpr double kLeadGain = 3;
constexpr double kSlowestRate = 0.8;
constexpr double kFastestRate = 1.25;
constexpr double kJumpSeconds = 0.25;

}  // namespace

PredictionClock::PredictionClock(double least_extra_seconds)
    : least_extra_seconds_(least_extra_seconds > 0 ? std::min(least_extra_seconds, kLongestExtra) : 0),
      extra_seconds_(least_extra_seconds_) {}

void PredictionClock::Advance(const Playback::Editor& editor, std::optional<double> round_trip, double seconds) {
  constexpr double kLongestPicture = 0.1;
  picture_seconds_ += (std::min(seconds, kLongestPicture) - picture_seconds_) / 8;
  const bool was_running = is_running();
  if (round_trip) round_trip_ = round_trip;
  if (!round_trip_) return;
  const double trip_seconds = *round_trip_;
  ShrinkExtra(seconds);

  // An input may wait for a picture before it is sent, and for a tick in the game server.
  const double rate = editor.tick_rate();
  const double lead =
      trip_seconds + 2 * editor.clock().jitter() + picture_seconds_ + 1 / rate + kSpareSeconds + extra_seconds_;
  const double wanted = editor.clock().arriving() + lead;
  const double error = wanted - (tick_ / rate + seconds);
  const double next = !was_running || error > kJumpSeconds
                          ? wanted
                          : tick_ / rate + seconds * std::clamp(1 + kLeadGain * error, kSlowestRate, kFastestRate);
  const auto newest = static_cast<double>(editor.newest_tick());
  const double furthest = newest + std::min(lead + kLongestOverrun, kLongestLead) * rate;
  tick_ = std::max({tick_, newest, std::min(next * rate, furthest)});
}

void PredictionClock::NoteLateInput(double needed_seconds) {
  if (seconds_in_time_ > patience_seconds_ && extra_seconds_ > least_extra_seconds_) patience_seconds_ *= 2;
  seconds_in_time_ = 0;
  extra_seconds_ = std::clamp(needed_seconds, extra_seconds_, kLongestExtra);
}

void PredictionClock::ShrinkExtra(double seconds) {
  seconds_in_time_ += seconds;
  if (seconds_in_time_ > patience_seconds_)
    extra_seconds_ = std::max(extra_seconds_ - kShrinkRate * seconds, least_extra_seconds_);
}

}  // namespace posecast::prediction
