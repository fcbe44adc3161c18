#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/import/model.h"

namespace posecast {

// Reads FBX 7, binary or text, into metres with +Y up. Its joints keep their own axes, and their units are metres too.
absl::StatusOr<Model> ReadFbx(std::string bytes, const std::filesystem::path& folder, ModelParts parts);

}  // namespace posecast
