// Measures how far a decoded pose is from the true one.
#pragma once

#include <span>

#include "posecast/wire/frame.h"
#include "posecast/world/world.h"

namespace posecast::test {

// Returns the largest model-space error between the local poses `a` and `b`, in metres. It compares points that are
// `shell` metres from each joint along its axes, which stand in for the skin. The shell shrinks with a joint that is
// scaled down, as its skin would. It computes in doubles, and counts a NaN as infinitely far.
double PoseDistance(const Skeleton& skeleton, std::span<const Transform> a, std::span<const Transform> b,
                    double shell = 0.03);

// Returns the largest PoseDistance between any character's pose in `frame` and its pose on the last tick of `world`.
double PoseDistance(const World& world, const Frame& frame, double shell = 0.03);

}  // namespace posecast::test
