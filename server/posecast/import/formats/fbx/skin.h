// Reads the skin weights of an FBX mesh.
#pragma once

#include <vector>

#include "posecast/import/formats/fbx/hierarchy.h"

namespace posecast::fbx {

// Returns a mesh's control points with their positions and weights, and appends the bindings that those refer to. A
// point that no bone moves follows the mesh's node.
absl::StatusOr<std::vector<Vertex>> ReadSkinnedPoints(const Hierarchy& hierarchy, const Object& node,
                                                      const Object& geometry, std::vector<Binding>& bindings);

}  // namespace posecast::fbx
