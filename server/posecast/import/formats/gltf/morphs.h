// Reads the morph targets of a glTF file. A malformed one is left out with a warning, since the rest of the model does
// not depend on it.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "posecast/import/formats/gltf/hierarchy.h"

namespace posecast::gltf {

// For each node whose mesh has morph targets, each target's index in the model, or -1.
using MorphIndices = std::map<size_t, std::vector<int>>;

// Adds the morph targets of the scene's meshes to `model`, and their animation to its clips. `animations` has the index
// in the file of each clip.
MorphIndices ReadMorphs(const Document& document, const Hierarchy& hierarchy, std::span<const size_t> animations,
                        Model& model);

// Adds a shape to `part` for each morph target of its primitive. `indices` are those of its node. `offsets_left` is
// what remains of the limit on all shapes.
absl::Status ReadShapes(const Document& document, const tinygltf::Primitive& primitive, std::span<const int> indices,
                        size_t& offsets_left, MeshPart& part);

}  // namespace posecast::gltf
