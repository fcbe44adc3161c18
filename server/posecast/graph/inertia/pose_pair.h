// A pose and its velocity, as two recipes that are a moment apart.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "posecast/pose/recipe.h"

namespace posecast::graph {

// The time between the two poses of a PosePair.
inline constexpr double kPairSeconds = 1.0 / 120;

// Returns whichever of two consecutive changes is smaller. A jump, as when a parameter has just been set or a loop
// wraps, falls in only one of them, so the other is the true velocity.
inline double Gentler(double first, double second) { return std::abs(first) < std::abs(second) ? first : second; }

// Two recipes that have the same operations, and differ only in their values.
struct PosePair {
  // Makes `other` from `present`. `first` and `second` are the recipes that follow `present`, kPairSeconds apart. If
  // `ended_length` is above 0, the clips that are at their end have only just got there, after so many seconds.
  void FindOther(std::span<const Operation> first, std::span<const Operation> second, double ended_length,
                 std::span<const Library* const> libraries);
  // Rounds each difference between the two recipes to a whole number of a stream's units. A stream then rounds both
  // values the same way, so a client's extrapolation does not magnify the rounding.
  void RoundDifferences();

  const std::vector<Operation>& earlier() const { return is_other_earlier ? other : present; }
  const std::vector<Operation>& later() const { return is_other_earlier ? present : other; }

  std::vector<Operation> present;
  std::vector<Operation> other;
  bool is_other_earlier = false;  // Set if a clip cannot play on, because it is about to end, wrap or jump.
};

}  // namespace posecast::graph
