#include "posecast/pose/recipe.h"

#include <utility>

#include "posecast/pose/internal/rows.h"

namespace posecast {

Mask::Mask(std::vector<float> weights) : weights_(std::move(weights)) {
  weights_.resize(internal::RowStride(static_cast<int>(weights_.size())));
}

}  // namespace posecast
