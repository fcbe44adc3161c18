// Reads the event tracks and the curves that a rig file gives to one clip.
#pragma once

#include "posecast/import/rig/payload_reader.h"
#include "posecast/rig/rig.h"

namespace posecast::v1 {
class RigClip;
}

namespace posecast {

// Gives a baked clip the events, sync markers and curves of its rig file. `frame_rate` converts frames to seconds, and
// is 0 if it is not known.
void ReadTracks(const v1::RigClip& message, const Source& source, const PayloadReader& payloads, double frame_rate,
                RigClip& clip, Diagnostics& diagnostics);

}  // namespace posecast
