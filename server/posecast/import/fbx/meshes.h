#pragma once

#include "posecast/import/fbx/hierarchy.h"
#include "posecast/import/reading.h"

namespace posecast::fbx {

// Fills the model's mesh and bindings. A texture is embedded, or lies in or under `folder`; or else is left out.
absl::Status ReadMeshes(const Scene& scene, const Hierarchy& hierarchy, const ModelFolder& folder, Model& model);

}  // namespace posecast::fbx
