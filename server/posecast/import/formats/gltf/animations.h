// Reads the animations of a glTF file as clips.
#pragma once

#include "posecast/import/formats/gltf/hierarchy.h"

namespace posecast::gltf {

// Adds a clip to the model for each animation, except for those that only move nodes of other scenes. Returns the index
// in the file of each.
absl::StatusOr<std::vector<size_t>> ReadAnimations(const Document& document, const Hierarchy& hierarchy, Model& model);

// Reads the key times and the interpolation of `sampler`, which is glTF's keyframe curve, into `curve`. `owner` names
// what has the sampler, for errors.
absl::Status ReadTimesAndInterpolation(const Document& document, const std::string& owner,
                                       const tinygltf::AnimationSampler& sampler, Curve& curve);

}  // namespace posecast::gltf
