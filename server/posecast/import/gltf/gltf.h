#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "posecast/import/model.h"
#include "posecast/import/reading.h"

namespace posecast {

// Reads the bytes of a .gltf or .glb file. Buffers in files of their own must lie in or under `folder`.
absl::StatusOr<Model> ReadGltf(std::string bytes, const ModelFolder& folder, ModelParts parts);

}  // namespace posecast
