// The entry point of the FBX reader. The other files of this folder are its stages: container, scene, hierarchy with
// takes (FBX's clips), and meshes.
#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "posecast/import/formats/model_access.h"
#include "posecast/import/model/model.h"

namespace posecast {

// Reads FBX 7, binary or text, into metres with +Y up. The joints keep their own axes, and their units are metres too.
absl::StatusOr<Model> ReadFbx(std::string bytes, const ModelFolder& folder, ModelParts parts);

}  // namespace posecast
