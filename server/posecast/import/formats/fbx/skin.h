// Reads the skin weights of an FBX mesh.
#pragma once

#include <vector>

#include "posecast/import/formats/fbx/hierarchy.h"

namespace posecast::fbx {

// Returns the control points (FBX's vertices) of `geometry`, with their positions and skin weights. The weights index
// into `bindings`, which this function extends. A point that no bone moves follows the mesh's node.
absl::StatusOr<std::vector<Vertex>> ReadSkinnedPoints(const Hierarchy& hierarchy, const Object& node,
                                                      const Object& geometry, std::vector<Binding>& bindings);

}  // namespace posecast::fbx
