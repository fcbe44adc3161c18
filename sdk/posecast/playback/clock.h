#pragma once

#include <deque>
#include <vector>

namespace posecast {

struct PlaybackOptions {
  // The delay is a frame's time plus the jitter that is measured, within these. It is never less than the former.
  double min_delay_seconds = 0;
  double max_delay_seconds = 0.5;
  // How far past the newest frame motion is carried on before it holds.
  double max_extrapolation_seconds = 0.05;
};

// Finds which moment of the server's time to show, from when its frames arrive. All times are in seconds.
class PlaybackClock {
 public:
  explicit PlaybackClock(const PlaybackOptions& options) : options_(options) {}

  // The frame of that time arrived `age` before the end of the next Advance.
  void Arrived(double time, double age) { arrivals_.push_back({time, age}); }
  // `spacing` is the longest time between two updates of anything. Returns shown(). At least one frame has arrived.
  double Advance(double seconds, double spacing);
  void SkipTo(double time);

  // It never decreases.
  double shown() const { return shown_; }
  // Behind when a frame would arrive if nothing held it up.
  double delay() const { return delay_; }
  double jitter() const { return jitter_; }

 private:
  struct Arrival {
    double time;
    double at;  // On this clock; or in `arrivals_`, its age.
  };

  void Measure();

  PlaybackOptions options_;
  std::vector<Arrival> arrivals_;
  std::deque<Arrival> recent_;
  double now_ = 0;
  double newest_ = 0;
  double least_lateness_ = 0;
  double jitter_ = 0;
  double delay_ = 0;
  double shown_ = 0;
  bool has_started_ = false;
};

}  // namespace posecast
