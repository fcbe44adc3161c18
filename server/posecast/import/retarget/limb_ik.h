// Two-bone IK on rigid poses.
#pragma once

#include "posecast/import/retarget/body.h"

namespace posecast {

// Returns the farthest that the limb's end can be from its top, in `pose`.
double ReachOf(const BendingLimb& limb, const RigidPose& pose);

// Turns the limb's joints so that its end comes as near to `goal` as it can. The knee or elbow keeps pointing the way
// that it did, and the end keeps its own turn. Only turns are changed, so the caller must place the joints again.
void BendLimb(const BendingLimb& limb, const glm::dvec3& goal, RigidPose& pose);

}  // namespace posecast
