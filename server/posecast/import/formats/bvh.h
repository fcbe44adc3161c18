// Reads BVH, the text format of motion capture.
#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "posecast/import/model/model.h"

namespace posecast {

// Reads the bytes of a .bvh file. BVH says nothing of units, so lengths stay as they are written. The file's one clip
// is named "animation_0".
absl::StatusOr<Model> ReadBvh(std::string bytes);

}  // namespace posecast
