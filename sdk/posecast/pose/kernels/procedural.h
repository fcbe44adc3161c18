// The operations that follow the hierarchy, and so run one joint at a time.
#pragma once

#include "posecast/pose/kernels/rows.h"
#include "posecast/pose/recipe.h"

namespace posecast::internal {

// `operation` is still in its recipe, after its arguments. The shape is a copy, so that the kernels' own can stay in
// registers.
void RunProcedural(PoseShape shape, const Operation& operation, float* pose);

}  // namespace posecast::internal
