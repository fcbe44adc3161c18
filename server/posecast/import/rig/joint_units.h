// Decides how much of each joint's rest scale is only a choice of units, and so must not resize its sockets and shapes.
#pragma once

#include <vector>

#include "posecast/import/model/joint_scale.h"
#include "posecast/rig/rig.h"

namespace posecast {

// Returns the scale that is only a choice of units, for each joint. The rig must have its clips already.
//
// That is the rest scale of the whole body, and that of any joint which changes the scale more than fourfold. A smaller
// change stretches a limb, and so also its sockets and shapes. The scale of a prop that rests shrunk out of sight,
// until a clip shows it, does not count either.
std::vector<JointScale> JointUnitsOf(const Rig& rig);

}  // namespace posecast
