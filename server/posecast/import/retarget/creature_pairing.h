// Pairs two bodies that are not both humanoids, from a list of their matching joints.
#pragma once

#include <span>

#include "posecast/import/retarget/clip_transfer.h"

namespace posecast {

// Returns the rotation, by quarter turns, that best lays the source's rest pose over the target's.
glm::dmat3 FindMatchingAxes(const Skeleton& target, const Skeleton& source, std::span<const JointPair> pairs);

// Pairs two skeletons that face the same way and rest in the same pose. Each chain of joints that reaches the ground is
// a leg. `pairs` must not be empty, and must be sorted by their target joints.
BodyPairing PairCreatures(const Skeleton& target, const Model& source, std::span<const JointPair> pairs);

}  // namespace posecast
