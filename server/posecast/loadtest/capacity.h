#pragma once

#include <functional>

#include "posecast/loadtest/report.h"
#include "posecast/loadtest/scenario.h"

namespace posecast::loadtest {

// What a search makes more or less of.
enum class Growth : uint8_t { kCharactersAndSubscribers, kCharacters, kSubscribers, kWorlds };

// Doubles or halves the load until one passes and one fails, and then narrows that to a tenth. Returns the report of
// the largest that passed, or if none did, of the last; with all its trials.
absl::StatusOr<Report> FindCapacity(const Scenario& start, Growth growth,
                                    const std::function<absl::StatusOr<Report>(const Scenario&)>& run,
                                    const std::function<void(const Trial&)>& tell);

}  // namespace posecast::loadtest
