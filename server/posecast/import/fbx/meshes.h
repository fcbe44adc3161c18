#pragma once

#include <filesystem>

#include "posecast/import/fbx/hierarchy.h"

namespace posecast::fbx {

// Fills the model's mesh and bindings. A texture is embedded, or lies in or under `folder`; or else is left out.
absl::Status ReadMeshes(const Scene& scene, const Hierarchy& hierarchy, const std::filesystem::path& folder,
                        Model& model);

}  // namespace posecast::fbx
