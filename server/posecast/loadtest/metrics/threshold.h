// The pass or fail criteria of a load test.
#pragma once

#include <optional>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/loadtest/metrics/metrics.h"

namespace posecast::loadtest {

// Says whether one threshold was met. The threshold and the measured value are as the report shows them.
struct Verdict {
  std::string threshold;
  std::string measured;
  bool is_met = false;
};

// A bound on one *figure*, or measured value, such as "frame_age.p99<50ms".
class Threshold {
 public:
  // Parses a threshold such as "frame_age.p99<50ms". Fails if the metric, its statistic or the unit is unknown.
  static absl::StatusOr<Threshold> Parse(const std::string& text);

  // Returns the name of the figure that is bounded, such as "frame_age.p99".
  const std::string& figure() const { return figure_; }
  // Compares the figure with the bound. A figure that was never measured does not meet it.
  Verdict Judge(const Figures& figures) const;

 private:
  std::string text_;
  std::string figure_;
  Unit unit_ = Unit::kCount;
  bool is_ceiling_ = true;  // True for < and <=, and false for > and >=.
  bool allows_equal_ = false;
  double bound_ = 0;
};

}  // namespace posecast::loadtest
