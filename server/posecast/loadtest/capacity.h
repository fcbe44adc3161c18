// The search behind `posecast loadtest --find-capacity`, for the largest load that meets the thresholds.
#pragma once

#include <functional>

#include "posecast/loadtest/report/report.h"
#include "posecast/loadtest/scenario.h"

namespace posecast::loadtest {

// Which counts of the scenario the search varies.
enum class Growth : uint8_t { kCharactersAndSubscribers, kCharacters, kSubscribers, kWorlds };

// Finds the largest load that passes. It doubles or halves the load of `start` until one run passes and one fails, and
// then bisects to within 10%. It calls `run` to test each load, and `on_trial` with each outcome. Returns the report of
// the largest load that passed, or of the last one if none did, with all the trials added to it.
absl::StatusOr<Report> FindCapacity(const Scenario& start, Growth growth,
                                    const std::function<absl::StatusOr<Report>(const Scenario&)>& run,
                                    const std::function<void(const Trial&)>& on_trial);

}  // namespace posecast::loadtest
