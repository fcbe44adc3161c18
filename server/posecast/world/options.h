// Validates the options that a world is created with, and computes the defaults that depend on other options.
#pragma once

#include <absl/status/status.h>

#include "posecast/wire/command.h"

namespace posecast {

// The upper limit of WorldOptions::history_seconds, which is how far back a hit query can rewind.
inline constexpr double kMaxHistorySeconds = 10;
inline constexpr size_t kMaxTiers = 16;
// The most parameters and curves, counted together, that a world can expose to its subscribers.
inline constexpr size_t kMaxExposed = 64;

// These return INVALID_ARGUMENT, with the allowed range, if a value is out of range.
absl::Status CheckTickRate(double tick_rate);
absl::Status CheckWorldOptions(const WorldOptions& options);

// Returns the largest allowed gap between the two ticks that a hit query's Moment interpolates. This is
// `options.max_moment_ticks`, or a default if that is 0.
uint64_t MaxMomentTicks(const WorldOptions& options);

}  // namespace posecast
