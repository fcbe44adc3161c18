// Reads the animations of a glTF file as clips.
#pragma once

#include "posecast/import/formats/gltf/hierarchy.h"

namespace posecast::gltf {

// Adds a clip to the model for each animation, except for those that only move nodes of other scenes.
absl::Status ReadAnimations(const Document& document, const Hierarchy& hierarchy, Model& model);

}  // namespace posecast::gltf
