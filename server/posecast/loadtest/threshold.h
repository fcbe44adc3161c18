#pragma once

#include <optional>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/loadtest/measures.h"

namespace posecast::loadtest {

struct Verdict {
  std::string threshold;
  std::string measured;
  bool is_met = false;
};

// Such as "frame_age.p99<50ms".
class Threshold {
 public:
  static absl::StatusOr<Threshold> Parse(const std::string& text);

  const std::string& figure() const { return figure_; }
  // What was never measured does not meet it.
  Verdict Judge(const Figures& figures) const;

 private:
  std::string text_;
  std::string figure_;
  Unit unit_ = Unit::kCount;
  bool is_ceiling_ = true;
  bool allows_equal_ = false;
  double bound_ = 0;
};

}  // namespace posecast::loadtest
