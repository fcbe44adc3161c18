// The viewer's control panel.
#pragma once

#include <vector>

#include "posecast/client/stream.h"
#include "viewer/settings.h"

namespace viewer {

// An ImGui window that shows the stream's statistics and plots, and lets the user change the settings.
class Panel {
 public:
  // Draws the panel, and applies the user's changes to `settings`. `seconds` is the time since the previous frame.
  void Draw(const posecast::Stream& stream, const posecast::Scene& scene, double seconds, Settings& settings);

 private:
  // Adds a point to each plot, if enough time has passed since the last point. `seconds` is the frame time.
  void Sample(const posecast::StreamStatistics& statistics, double seconds);

  // The points of the two plots, oldest first.
  std::vector<float> kilobytes_a_second_;
  std::vector<float> buffered_milliseconds_;
  double seconds_ = 0;  // The time since the last point.
  uint64_t bytes_ = 0;  // The bytes that the stream had received at the last point.
};

}  // namespace viewer
