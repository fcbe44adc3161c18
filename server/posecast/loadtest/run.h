// Runs one load test from start to end. docs/load-tests.md describes it for users.
#pragma once

#include <chrono>
#include <functional>
#include <span>

#include "posecast/loadtest/report/report.h"
#include "posecast/loadtest/scenario.h"

namespace posecast::loadtest {

// Connects a running test to the user's terminal.
struct Console {
  std::function<void(const std::string& text)> progress;  // Prints progress text.
  // Sleeps for the given duration and returns false, or returns true as soon as the user asks to stop.
  std::function<bool(std::chrono::nanoseconds)> wait_for_stop;
};

// Puts a server under the scenario's load, and reports the figures and whether they meet the thresholds. Errors, wrong
// events and wrong poses must be 0, unless a threshold says otherwise. The test's worlds have unique names, and are
// deleted at the end. Returns an error only if the load cannot be set up.
absl::StatusOr<Report> Run(Scenario scenario, std::vector<Threshold> thresholds, const Console& console);

}  // namespace posecast::loadtest
