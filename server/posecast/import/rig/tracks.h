#pragma once

#include "posecast/import/rig/payloads.h"
#include "posecast/rig/rig.h"

namespace posecast::v1 {
class RigClip;
}

namespace posecast {

// Gives a baked clip the events, sync markers and curves of its rig file.
void ReadTracks(const v1::RigClip& message, const Source& source, const Payloads& payloads, double frame_rate,
                RigClip& clip, Diagnostics& diagnostics);

}  // namespace posecast
