// Checks of the options that a world is created with, and the defaults that follow from them.
#pragma once

#include <absl/status/status.h>

#include "posecast/wire/command.h"

namespace posecast {

inline constexpr double kMaxHistorySeconds = 10;
inline constexpr size_t kMaxTiers = 16;
// The most parameters and curves, counted together, that a world can expose to its subscribers.
inline constexpr size_t kMaxExposed = 64;

// These return INVALID_ARGUMENT, with the allowed range, if a value is out of range.
absl::Status CheckTickRate(double tick_rate);
absl::Status CheckWorldOptions(const WorldOptions& options);

// Returns how far apart the two ticks of a hit query's moment may be: `max_moment_ticks`, or its default if that is 0.
uint64_t MaxMomentTicks(const WorldOptions& options);

}  // namespace posecast
