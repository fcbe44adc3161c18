#pragma once

#include <vector>

#include "posecast/import/gltf/hierarchy.h"

namespace posecast::gltf {

absl::StatusOr<std::vector<ModelClip>> ReadAnimations(const Document& document, const Hierarchy& hierarchy);

}  // namespace posecast::gltf
