#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "posecast/import/model/model.h"

namespace posecast {

// A BVH file says nothing of its units, so they stay as they are. Its one clip is "animation_0".
absl::StatusOr<Model> ReadBvh(std::string bytes);

}  // namespace posecast
