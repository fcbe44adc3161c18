#pragma once

#include "posecast/import/formats/fbx/hierarchy.h"
#include "posecast/import/formats/reading.h"

namespace posecast::fbx {

// Fills the model's mesh and bindings. A texture is embedded, or lies in or under `folder`; or else is left out.
absl::Status ReadMeshes(const Scene& scene, const Hierarchy& hierarchy, const ModelFolder& folder, Model& model);

}  // namespace posecast::fbx
