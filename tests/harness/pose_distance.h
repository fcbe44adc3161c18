#pragma once

#include <span>

#include "posecast/wire/frame.h"
#include "posecast/world/world.h"

namespace posecast::test {

// The furthest apart that two local poses put a joint, or a point `shell` metres from one along its axes: in model
// space, and computed in doubles. The shell shrinks with a joint that is scaled down, as its skin would. A NaN is
// infinitely far.
double PoseDistance(const Skeleton& skeleton, std::span<const Transform> a, std::span<const Transform> b,
                    double shell = 0.03);

// The worst of that between the world's last tick and a frame of it.
double PoseDistance(const World& world, const Frame& frame, double shell = 0.03);

}  // namespace posecast::test
