// Straightens a standing humanoid into the T-pose, through which poses pass from one body to another.
#pragma once

#include "posecast/import/retarget/standing.h"

namespace posecast {

// Returns each joint's turn from its rest pose to the T-pose. The limbs and fingers are straightened, and the trunk
// keeps its own curve. `clips` show which way the elbows and knees bend, which a straight limb does not. They may be
// empty.
std::vector<glm::dquat> FindTPose(const RigidSkeleton& skeleton, const Humanoid& humanoid, const StandingPose& standing,
                                  std::span<const RigidPose> clips);

}  // namespace posecast
