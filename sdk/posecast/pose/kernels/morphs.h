// Computes the weights of morph targets from a recipe. They blend, layer and mask as joints' translations do.
#pragma once

#include <span>
#include <vector>

#include "posecast/pose/recipe.h"

namespace posecast::internal {

// Runs a well-formed recipe for the skeleton's morph targets alone, and writes a weight for each into `weights`.
// `stack` is scratch memory.
void RunMorphRecipe(const Skeleton& skeleton, const Recipe& recipe, std::vector<float>& stack,
                    std::span<float> weights);

}  // namespace posecast::internal
