#pragma once

#include <vector>

#include "posecast/import/formats/fbx/hierarchy.h"

namespace posecast::fbx {

// A mesh's control points, with their positions and their weights, for which it adds bindings. Those that no bone moves
// follow the mesh's node.
absl::StatusOr<std::vector<Vertex>> ReadSkinnedPoints(const Hierarchy& hierarchy, const Object& node,
                                                      const Object& geometry, std::vector<Binding>& bindings);

}  // namespace posecast::fbx
