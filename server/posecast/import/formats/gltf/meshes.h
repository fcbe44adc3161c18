// Reads the meshes of a glTF scene, with their skins, colours and textures.
#pragma once

#include "posecast/import/formats/gltf/hierarchy.h"
#include "posecast/import/formats/gltf/morphs.h"

namespace posecast::gltf {

// Fills the model's mesh and bindings from the scene's triangles. A mesh without a skin follows the joint above it.
absl::Status ReadMeshes(const Document& document, const Hierarchy& hierarchy, const MorphIndices& morphs, Model& model);

// Adds only the skins' bindings to `model`, which show the pose that it was rigged in. A malformed skin is passed over.
void ReadBindPose(const Document& document, const Hierarchy& hierarchy, Model& model);

}  // namespace posecast::gltf
