// Gives a mirrored clip the settings of the clip that it mirrors, with left and right swapped.
#pragma once

#include <utility>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/pose/skeleton.h"

namespace posecast {

namespace v1 {
class Rig;
class RigClip;
}  // namespace v1

// Swaps left and right in the settings of `clip`, which is one of those in `message`.
void MirrorSettings(const v1::Rig& message, const Skeleton& skeleton, v1::RigClip& clip);

// Returns the rig file and its positions, as if each mirrored clip had been written out in full. Such a clip takes each
// field that it leaves out from the clip that its `from` names, which may itself be made from another.
std::pair<v1::Rig, Source> CompleteMirrors(const v1::Rig& message, const Source& source, const Skeleton& skeleton,
                                           Diagnostics& diagnostics);

}  // namespace posecast
