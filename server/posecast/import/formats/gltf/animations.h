#pragma once

#include "posecast/import/formats/gltf/hierarchy.h"

namespace posecast::gltf {

// Adds the clips that move the hierarchy to the model.
absl::Status ReadAnimations(const Document& document, const Hierarchy& hierarchy, Model& model);

}  // namespace posecast::gltf
