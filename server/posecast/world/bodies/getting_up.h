// The geometry of getting up: which way up a ragdoll lies, and where its character must be to rise from there.
#pragma once

#include <span>

#include "posecast/rig/rig.h"
#include "posecast/world/physics.h"

namespace posecast::world_internal {

// Returns whether the front of the ragdoll's root body points above the horizon.
bool LiesFaceUp(const Rig& rig, const PlacedPose& ragdoll);

// Returns the upright placement at which the local pose `animated` lies most nearly where the ragdoll does. It has the
// ragdoll's own height.
Placement AlignWithRagdoll(const Rig& rig, const PlacedPose& ragdoll, std::span<const Transform> animated);

// Returns the local pose that leaves the ragdoll's body where it is, for a character at `placement`. The joints that
// only mark the ground under the body take their transforms from `animated`, so that a fade to it does not swing the
// body round them.
std::vector<Transform> RagdollPoseAt(const Placement& placement, const Rig& rig, const PlacedPose& ragdoll,
                                     std::span<const Transform> animated);

}  // namespace posecast::world_internal
