#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "posecast/import/formats/reading.h"
#include "posecast/import/model/model.h"

namespace posecast {

// Reads FBX 7, binary or text, into metres with +Y up. Its joints keep their own axes, and their units are metres too.
absl::StatusOr<Model> ReadFbx(std::string bytes, const ModelFolder& folder, ModelParts parts);

}  // namespace posecast
