// Reads what a rig file says about one clip's root motion.
#pragma once

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/bake/bake.h"

namespace posecast::v1 {
class Rig;
class RigClip;
}  // namespace posecast::v1

namespace posecast {

// Returns which axes of `joint`'s movement to extract as root motion, or nothing if the clip has no `root_motion`.
std::optional<RootMotionOptions> ReadRootMotionOptions(const v1::Rig& rig, const Source& rig_source,
                                                       const v1::RigClip& clip, const Source& source, int joint,
                                                       Diagnostics& diagnostics);

// Sets the clip's root motion from the keys of `root_track` in the rig file, if there are any.
void ReadRootTrack(const v1::RigClip& message, const Source& source, RigClip& clip, Diagnostics& diagnostics);

}  // namespace posecast
