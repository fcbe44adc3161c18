// Reads what a rig file says about one clip's root motion.
#pragma once

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/bake/bake.h"

namespace posecast::v1 {
class Rig;
class RigClip;
}  // namespace posecast::v1

namespace posecast {

// Returns which movement of `joint` to take out of the clip's poses, or nothing if the clip has no `root_motion`.
std::optional<RootMotionOptions> ReadRootMotionOptions(const v1::Rig& rig, const Source& rig_source,
                                                       const v1::RigClip& clip, const Source& source, int joint,
                                                       Diagnostics& diagnostics);

// Gives the clip the `root_track` that the file writes for it, if there is one.
void ReadRootTrack(const v1::RigClip& message, const Source& source, RigClip& clip, Diagnostics& diagnostics);

}  // namespace posecast
