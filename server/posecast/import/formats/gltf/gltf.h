#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "posecast/import/formats/reading.h"
#include "posecast/import/model/model.h"

namespace posecast {

// Reads the bytes of a .gltf, .glb or .vrma file.
absl::StatusOr<Model> ReadGltf(std::string bytes, const ModelFolder& folder, ModelParts parts);

// Reads the bytes of a .vrm file, which is glTF. A VRM 0.x character faces -Z, so it is turned round.
absl::StatusOr<Model> ReadVrm(std::string bytes, const ModelFolder& folder, ModelParts parts);

}  // namespace posecast
