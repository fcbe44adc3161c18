#pragma once

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/rig/rig.h"

namespace posecast::v1 {
class Rig;
}

namespace posecast {

inline constexpr int kMaxHitboxes = 1024;

// Those that the rig file declares, and those that it asks to have fitted. The rig must have its clips.
void AddHitboxes(const v1::Rig& message, const Source& source, Rig& rig, Diagnostics& diagnostics);

}  // namespace posecast
