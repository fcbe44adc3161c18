// Recipes that sample no clip, and spell a pose out as numbers instead.
#pragma once

#include <span>
#include <vector>

#include "posecast/graph/inertia/pose_pair.h"

namespace posecast::graph {

// Replaces both recipes of the pair with literal ones for the same poses. A change of a joint's scale becomes uniform.
void MakeLiteral(PosePair& pair, const Skeleton& skeleton, std::span<const Library* const> libraries);

// Returns whether two recipes give poses that anyone could tell apart.
bool LookDifferent(const Skeleton& skeleton, const Recipe& a, const Recipe& b);

}  // namespace posecast::graph
