#pragma once

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/rig/rig.h"

namespace posecast {

namespace v1 {
class RigClip;
}

// Gives a baked clip the events and sync markers of its rig file's tracks.
void ReadTracks(const v1::RigClip& message, const Source& source, RigClip& clip, Diagnostics& diagnostics);

}  // namespace posecast
