// The clock that decides how far behind the server a client's scene is shown.
#pragma once

#include <deque>
#include <vector>

namespace posecast {

// Limits on how far a Playback stays behind the newest frame, and on how far it may run ahead of it.
struct PlaybackOptions {
  // The delay is the time between two frames plus the measured jitter, kept within these limits. It is never less than
  // the time between two frames.
  double min_delay_seconds = 0;
  double max_delay_seconds = 0.5;
  // How long motion is extrapolated past the newest frame before it freezes.
  double max_extrapolation_seconds = 0.05;
};

// Chooses which server time to show, from the arrival times of frames, as an adaptive jitter buffer does. All times are
// in seconds.
class PlaybackClock {
 public:
  explicit PlaybackClock(const PlaybackOptions& options) : options_(options) {}

  // Notes that the frame for server time `time` arrived `age` seconds before the end of the next Advance.
  void Arrived(double time, double age) { arrivals_.push_back({time, age}); }
  // Lets the clock run up to server time `time`, for which there are some poses though no whole frame.
  void Reach(double time) { reachable_ = time; }
  // Advances the clock by `seconds`, and returns shown(). `spacing` is the longest time between two updates of any
  // character. At least one frame must have arrived.
  double Advance(double seconds, double spacing);
  // Jumps to server time `time`.
  void SkipTo(double time);

  // Returns the server time to show. Advance never decreases it.
  double shown() const { return shown_; }
  // Returns the server time of a frame that would arrive now, if it had the least latency of the recent frames.
  double arriving() const { return now_ - least_lateness_; }
  // Returns the target delay: how long after its arrival a frame with the least latency is shown.
  double delay() const { return delay_; }
  // Returns the 90th percentile of recent frames' latency, less the least latency among them. It is lower if all the
  // frames of the last second have been quicker than that.
  double jitter() const { return jitter_; }

 private:
  // When one frame arrived.
  struct Arrival {
    double time;  // The frame's server time.
    double at;    // When it arrived, on the clock of `now_`. In `arrivals_` this holds its age instead.
  };

  // Moves `arrivals_` into `recent_`, and updates the jitter and `least_lateness_`.
  void MeasureJitter();

  PlaybackOptions options_;
  std::vector<Arrival> arrivals_;  // The frames that have arrived since the last Advance.
  std::deque<Arrival> recent_;     // The frames that jitter is measured over, oldest first.
  double now_ = 0;                 // The client's time: the sum of all advances.
  double newest_ = 0;              // The server time of the newest frame.
  double reachable_ = 0;           // The last time given to Reach.
  double least_lateness_ = 0;      // The least difference between a recent frame's arrival and its server time.
  double jitter_ = 0;
  double delay_ = 0;
  double shown_ = 0;
  bool has_started_ = false;
};

}  // namespace posecast
