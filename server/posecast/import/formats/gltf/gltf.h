// The entry points of the glTF reader. The other files of this folder are its stages: document, hierarchy, animations
// and meshes.
#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "posecast/import/formats/model_access.h"
#include "posecast/import/model/model.h"

namespace posecast {

// Reads the bytes of a .gltf, .glb or .vrma file.
absl::StatusOr<Model> ReadGltf(std::string bytes, const ModelFolder& folder, ModelParts parts);

// Reads the bytes of a .vrm file, which is glTF. A VRM 0.x character faces -Z, so it is turned round.
absl::StatusOr<Model> ReadVrm(std::string bytes, const ModelFolder& folder, ModelParts parts);

}  // namespace posecast
