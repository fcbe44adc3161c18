// The operations that turn a chain of joints towards a target. recipe.h gives their arguments.
#pragma once

#include "posecast/pose/kernels/pose_editor.h"

namespace posecast::internal {

// Runs a kLookAt, which turns a joint to face the target.
void LookAt(const PoseEditor& pose, const Operation& operation);
// Runs a kAim, which points a muzzle at the target.
void Aim(const PoseEditor& pose, const Operation& operation);

}  // namespace posecast::internal
