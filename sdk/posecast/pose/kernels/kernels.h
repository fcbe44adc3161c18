// The SIMD kernels that compute poses, compiled for several instruction sets and chosen at run time. They do not
// validate their input.
#pragma once

#include <span>

#include "posecast/pose/kernels/rows.h"
#include "posecast/pose/recipe.h"

namespace posecast::internal {

// A joint in model space takes this many rows, each with a lane for every character of the batch. With uniform scale
// the first eight are the rows of a pose, up to the x scale; otherwise they are the four columns of a 3 x 4 matrix.
inline constexpr int kModelRows = 12;

// Computes local poses, with a joint in each lane. Recipe i leaves its result as the i-th pose of `poses`, and uses the
// poses after that one as its stack. `samples` has an element for each kSample operation, in order.
void RunRecipes(const PoseShape& shape, std::span<const Recipe> recipes, const ClipSample* samples, float* poses);

// Converts `count` local poses to model space, with a character in each lane, since each joint depends on its parent's
// result. `poses` must have room for kMaxLanes poses whatever `count` is.
void ComputeModelSpace(const PoseShape& shape, const float* poses, int count, float* model);

}  // namespace posecast::internal
