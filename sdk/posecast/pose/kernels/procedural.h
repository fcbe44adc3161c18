// Runs the recipe operations that walk the joint hierarchy, such as IK and look-at. They work one joint at a time,
// without SIMD.
#pragma once

#include "posecast/pose/kernels/rows.h"
#include "posecast/pose/recipe.h"

namespace posecast::internal {

// Applies the operation to `pose`. `operation` must still lie in its recipe, since its arguments are read from just
// before it. The shape is passed by value, so that the kernels' own copy can stay in registers.
void RunProcedural(PoseShape shape, const Operation& operation, float* pose);

}  // namespace posecast::internal
