#pragma once

#include <absl/status/status.h>

#include "posecast/wire/command.h"

namespace posecast {

inline constexpr double kMaxHistorySeconds = 10;
inline constexpr size_t kMaxTiers = 16;
inline constexpr size_t kMaxExposed = 64;

absl::Status CheckTickRate(double tick_rate);
absl::Status CheckWorldOptions(const WorldOptions& options);

// How far apart the two ticks of a hit query's moment may be, with the default filled in.
uint64_t MaxMomentTicks(const WorldOptions& options);

}  // namespace posecast
