#pragma once

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/rig/rig.h"

namespace posecast::v1 {
class RigRagdoll;
}

namespace posecast {

// The bodies that the rig file declares, with all that it leaves out generated. The rig must have its clips.
void AddRagdoll(const v1::RigRagdoll& message, const Source& source, Rig& rig, Diagnostics& diagnostics);

}  // namespace posecast
