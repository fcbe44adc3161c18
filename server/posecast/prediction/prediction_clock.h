// Decides how far ahead of the server a client predicts.
#pragma once

#include <cstdint>
#include <optional>

#include "posecast/playback/playback.h"

namespace posecast::prediction {

// Runs far enough ahead that an input which is sent now reaches the world just before its tick. That is a round trip
// ahead of the frames that are arriving, with a margin for jitter, and an *extra* for the input's own route.
class PredictionClock {
 public:
  // The extra never falls below `least_extra_seconds`.
  explicit PredictionClock(double least_extra_seconds);

  // Advances the clock by about `seconds`. It starts once there is a round trip, which is in seconds.
  void Advance(const Playback::Editor& editor, std::optional<double> round_trip, double seconds);
  // Notes that an input came late, and that the extra must be at least `needed_seconds`.
  void NoteLateInput(double needed_seconds);

  bool is_running() const { return round_trip_.has_value(); }
  // Returns the time to show, as a tick with a fraction. It never decreases, and is never before the newest frame.
  double tick() const { return tick_; }
  // Returns the tick that is being shown on the way to, which new inputs are for.
  uint64_t input_tick() const { return static_cast<uint64_t>(tick_) + 1; }
  double extra_seconds() const { return extra_seconds_; }

 private:
  // Tries a smaller extra, if no input has been late for long enough.
  void ShrinkExtra(double seconds);

  double least_extra_seconds_;
  double extra_seconds_;
  double seconds_in_time_ = 0;  // The time since an input was last late.
  // How long inputs must be in time before the extra shrinks. It doubles each time that shrinking makes one late.
  double patience_seconds_ = 10;
  double picture_seconds_ = 0;  // The average time between two advances.
  std::optional<double> round_trip_;
  double tick_ = 0;
};

}  // namespace posecast::prediction
