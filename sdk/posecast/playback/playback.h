#pragma once

#include <deque>

#include "posecast/playback/scene.h"

namespace posecast {

// Frames in, an interpolated scene out. It shows a time a little behind the newest frame, so that there is a frame
// on either side of it; that time never runs backwards, and waits when frames stop.
class Playback {
 public:
  // The delay aimed for. It is never less than two ticks.
  static constexpr double kDefaultDelaySeconds = 0.1;

  explicit Playback(double delay_seconds = kDefaultDelaySeconds) : delay_seconds_(delay_seconds) {}

  // A frame that is not newer than the last is ignored.
  void Add(Frame frame);

  // Moves the scene on by the time since the last call.
  const Scene& Advance(double seconds);
  // Shows the newest frame as it is: for tools, and for worlds that are stepped.
  const Scene& SkipToNewest();

 private:
  const Scene& Show(double tick);

  double delay_seconds_;
  std::deque<Frame> frames_;  // The first is the last one at or before the shown tick.
  std::deque<Event> events_;  // Not reached yet.
  double shown_tick_ = 0;
  Scene scene_;
};

}  // namespace posecast
