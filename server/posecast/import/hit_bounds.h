#pragma once

#include "posecast/rig/rig.h"

namespace posecast {

// Fills in its `hit_bounds` and its clips' `travel`, as if every bone were at its longest and all lay in a line.
void BoundHitboxes(Rig& rig);

}  // namespace posecast
