// Reads the ragdoll of a rig file, and generates whatever the file leaves out.
#pragma once

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/body/body_skin.h"
#include "posecast/import/rig/joint_units.h"
#include "posecast/rig/rig.h"

namespace posecast::v1 {
class RigRagdoll;
}

namespace posecast {

// Gives the rig the bodies that its file declares, with generated shapes, limits and masses where the file has none.
// The rig must have its clips already. `units` converts the file's lengths, for each joint.
void AddRagdoll(const v1::RigRagdoll& message, const Source& source, std::span<const JointScale> units,
                const BodySkin& skin, Rig& rig, Diagnostics& diagnostics);

}  // namespace posecast
