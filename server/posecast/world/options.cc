#include "posecast/world/options.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/rig/references.h"

namespace posecast {
namespace {

// Checks the options that only streams use: the tiers, and the exposed parameters and curves.
absl::Status CheckStreamOptions(const WorldOptions& options) {
  const auto is_valid = [](const Tier& tier) {
    return tier.error >= 1e-5 && tier.error <= 10 && tier.drop_below >= 0 && tier.every >= 1 && tier.every <= 16;
  };
  const std::vector<Tier>& tiers = options.tiers;
  if (tiers.size() > kMaxTiers || !std::ranges::all_of(tiers, is_valid) ||
      !std::ranges::is_sorted(tiers, {}, &Tier::error) || !std::ranges::is_sorted(tiers, {}, &Tier::every)) {
    return absl::InvalidArgumentError(
        fmt::format("a world has up to {} tiers, from the finest, each with an 'error' of 0.00001 to 10 m and an "
                    "'every' of 1 to 16",
                    kMaxTiers));
  }
  if (options.exposed_parameters.size() + options.exposed_curves.size() <= kMaxExposed) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("a world exposes at most {} parameters and curves", kMaxExposed));
}

}  // namespace

absl::Status CheckTickRate(double tick_rate) {
  if (tick_rate >= 1 && tick_rate <= 1000) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("'tick_rate' must be from 1 to 1000, not {}", tick_rate));
}

// The default allows for the coarsest tier, which skips frames, and for late frames. Both widen the gap between the two
// ticks that a client interpolates.
uint64_t MaxMomentTicks(const WorldOptions& options) {
  if (options.max_moment_ticks != 0) return options.max_moment_ticks;
  constexpr double kLateSeconds = 0.1;
  constexpr uint64_t kLateFrames = 3;
  const uint64_t every = (options.tiers.empty() ? DefaultTiers() : options.tiers).back().every;
  return every + std::max({every, kLateFrames, static_cast<uint64_t>(std::llround(kLateSeconds * options.tick_rate))});
}

absl::Status CheckWorldOptions(const WorldOptions& options) {
  if (!(options.history_seconds >= 0 && options.history_seconds <= kMaxHistorySeconds))
    return absl::InvalidArgumentError(fmt::format("'history_seconds' must be from 0 to {}", kMaxHistorySeconds));
  if (!(std::abs(options.ground.value_or(0)) <= kMaxDistance))
    return absl::InvalidArgumentError(fmt::format("'ground' must be within {:g} m", kMaxDistance));
  POSECAST_TRY(CheckStreamOptions(options));
  return CheckTickRate(options.tick_rate);
}

}  // namespace posecast
