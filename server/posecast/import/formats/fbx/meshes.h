// Reads the meshes of an FBX scene, with their colours and textures.
#pragma once

#include "posecast/import/formats/fbx/blend_shapes.h"
#include "posecast/import/formats/fbx/hierarchy.h"
#include "posecast/import/formats/model_access.h"

namespace posecast::fbx {

// Fills the model's mesh and bindings. A texture that is neither embedded nor found through `folder` is left out.
absl::Status ReadMeshes(const Scene& scene, const Hierarchy& hierarchy, const ChannelIndices& channels,
                        const ModelFolder& folder, Model& model);

}  // namespace posecast::fbx
