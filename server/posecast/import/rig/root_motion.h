#pragma once

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/bake/bake.h"

namespace posecast::v1 {
class Rig;
class RigClip;
}  // namespace posecast::v1

namespace posecast {

// What a rig file says of one clip's root motion.

// Nothing if none is to be taken out of its poses.
std::optional<RootChoice> ReadRootChoice(const v1::Rig& rig, const Source& rig_source, const v1::RigClip& clip,
                                         const Source& source, int joint, Diagnostics& diagnostics);

// Gives the clip the track, if one was authored.
void ReadRootTrack(const v1::RigClip& message, const Source& source, RigClip& clip, Diagnostics& diagnostics);

}  // namespace posecast
