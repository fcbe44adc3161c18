// The operations that move feet over the ground, and lower the hips if a leg would not reach. recipe.h gives their
// arguments.
#pragma once

#include "posecast/pose/kernels/pose_editor.h"

namespace posecast::internal {

// Runs a kStride, which turns the lower body and lengthens or shortens its steps.
void WarpStride(const PoseEditor& pose, const Operation& operation);
// Runs a kLockFeet, which holds feet in place.
void LockFeet(const PoseEditor& pose, const Operation& operation);

// Returns how far the joint has turned about +Y from the rest pose, in radians. It is measured on the joint's sideways
// axis, so it does not change as a foot rolls from heel to toe.
double HeadingOfFoot(const PoseEditor& pose, int joint);

}  // namespace posecast::internal
