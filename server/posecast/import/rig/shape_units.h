// Decides the unit of the lengths in a rig file's sockets, hitboxes and ragdoll bodies.
#pragma once

#include <vector>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/body/body_skin.h"
#include "posecast/import/rig/joint_units.h"

namespace posecast {

namespace v1 {
class Rig;
}

// Returns the conversion from the file's lengths to each joint's space. The rig must have its clips.
//
// Lengths are metres. But the first release read them in their joints' own units, and its `init` wrote them so. A file
// without `shape_units` whose lengths are evidently in joint units is still read that way, with a warning.
std::vector<JointScale> ReadShapeUnits(const v1::Rig& message, const Source& source, const Rig& rig,
                                       const BodySkin& skin, Diagnostics& diagnostics);

}  // namespace posecast
