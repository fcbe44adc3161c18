#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/import/model.h"

namespace posecast {

// Reads the bytes of a .gltf or .glb file. Buffers in files of their own must lie in or under `folder`.
absl::StatusOr<Model> ReadGltf(std::string bytes, const std::filesystem::path& folder, ModelParts parts);

}  // namespace posecast
