// Reads the skin weights of an FBX mesh.
#pragma once

#include <vector>

#include "posecast/import/formats/fbx/hierarchy.h"

namespace posecast::fbx {

// Returns the control points (FBX's vertices) of `geometry`, with their positions and skin weights. The weights index
// into `bindings`, which this function extends. A point that no bone moves follows the mesh's node.
absl::StatusOr<std::vector<Vertex>> ReadSkinnedPoints(const Hierarchy& hierarchy, const Object& node,
                                                      const Object& geometry, std::vector<Binding>& bindings);

// Returns a binding for each bone of each skin, without reading any mesh. They show the pose that the model was rigged
// in. A malformed one is passed over.
std::vector<Binding> ReadBindPose(const Scene& scene, const Hierarchy& hierarchy);

}  // namespace posecast::fbx
