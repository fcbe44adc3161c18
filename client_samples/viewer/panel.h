#pragma once

#include <vector>

#include "posecast/client/stream.h"
#include "viewer/settings.h"

namespace viewer {

// The stream's figures and plots, and the controls for the settings.
class Panel {
 public:
  void Draw(const posecast::Stream& stream, const posecast::Scene& scene, double seconds, Settings& settings);

 private:
  void Sample(const posecast::StreamStatistics& statistics, double seconds);

  // Oldest first.
  std::vector<float> kilobytes_a_second_;
  std::vector<float> buffered_milliseconds_;
  double seconds_ = 0;  // Since the last sample.
  uint64_t bytes_ = 0;  // By then.
};

}  // namespace viewer
