#pragma once

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/body/body_skin.h"
#include "posecast/import/rig/joint_units.h"
#include "posecast/rig/rig.h"

namespace posecast::v1 {
class RigRagdoll;
}

namespace posecast {

// The bodies that the rig file declares, with all that it leaves out generated. The rig must have its clips.
// `units` converts the file's lengths, for each joint.
void AddRagdoll(const v1::RigRagdoll& message, const Source& source, std::span<const JointScale> units,
                const BodySkin& skin, Rig& rig, Diagnostics& diagnostics);

}  // namespace posecast
