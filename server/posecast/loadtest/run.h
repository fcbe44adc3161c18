#pragma once

#include <chrono>
#include <functional>
#include <span>

#include "posecast/loadtest/report.h"
#include "posecast/loadtest/scenario.h"

namespace posecast::loadtest {

struct Console {
  std::function<void(const std::string& text)> progress;
  // Sleeps for that long, unless the user asks to stop: then it returns true.
  std::function<bool(std::chrono::nanoseconds)> wait_for_stop;
};

// Fails if the load cannot be set up. Errors, wrong events and wrong poses must be 0, unless a threshold says
// otherwise. Its worlds have names of their own, and are deleted at the end.
absl::StatusOr<Report> Run(Scenario scenario, std::vector<Threshold> thresholds, const Console& console);

}  // namespace posecast::loadtest
