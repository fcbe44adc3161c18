// The operations that touch only a few joints, and so run one joint at a time.
#pragma once

#include "posecast/pose/internal/rows.h"
#include "posecast/pose/recipe.h"

namespace posecast::internal {

// `operation` is still in its recipe, after its arguments.
void SolveTwoBoneIk(const PoseShape& shape, const Operation& operation, float* pose);

}  // namespace posecast::internal
