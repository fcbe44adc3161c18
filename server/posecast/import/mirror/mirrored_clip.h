// Mirrors a clip about the plane x = 0.
#pragma once

#include "posecast/import/model/model.h"

namespace posecast {

// Returns the clip with left and right swapped. Each joint takes the mirrored motion of its *twin* on the other side,
// whatever the two joints' axes are. Twins are found by name, or else by their places at rest. A joint in the middle is
// its own twin, and one that only one side has keeps its own motion. Morph targets swap by name.
ModelClip Mirrored(const Skeleton& skeleton, std::span<const Morph> morphs, ModelClip clip);

}  // namespace posecast
