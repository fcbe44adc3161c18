// Decides how much of each joint's rest scale is only a choice of units, and so must not resize its sockets and shapes.
#pragma once

#include <vector>

#include "posecast/import/model/joint_scale.h"
#include "posecast/rig/rig.h"

namespace posecast {

// Returns, for each joint, the scale that converts between its space and the metres in which sockets and shapes are
// given. The rig must have its clips already.
//
// A rest scale counts as a change of units if it scales the whole body, as an armature's 0.01 does, or if it grows or
// shrinks a joint fourfold or more. A milder scale is taken to stretch a limb, along with its sockets and shapes. A
// prop that is shrunk out of sight at rest is judged by the largest scale that a clip gives it.
std::vector<JointScale> JointUnitsOf(const Rig& rig);

}  // namespace posecast
