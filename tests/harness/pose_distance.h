// Measures how far a decoded pose is from the true one.
#pragma once

#include <span>

#include "posecast/wire/frame.h"
#include "posecast/world/world.h"

namespace posecast::test {

// Returns the largest distance, in metres in model space, between where two local poses put a joint, or a point `shell`
// metres from a joint along its axes. The shell shrinks with a joint that is scaled down, as its skin would. It
// computes in doubles, and counts a NaN as infinitely far.
double PoseDistance(const Skeleton& skeleton, std::span<const Transform> a, std::span<const Transform> b,
                    double shell = 0.03);

// Returns the largest such distance between any character in the frame and that character in the world's last tick.
double PoseDistance(const World& world, const Frame& frame, double shell = 0.03);

}  // namespace posecast::test
