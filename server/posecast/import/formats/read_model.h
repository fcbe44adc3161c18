// Reads a model file of any format.
#pragma once

#include <filesystem>

#include <absl/status/statusor.h>

#include "posecast/import/formats/model_access.h"
#include "posecast/import/model/model.h"

namespace posecast {

// Reads a model in the format that its name's suffix gives.
absl::StatusOr<Model> ReadModel(const std::filesystem::path& path, ModelParts parts, const ModelAccess& access);

}  // namespace posecast
