#pragma once

#include "posecast/pose/batch.h"
#include "posecast/rig/rig.h"

namespace posecast {

// A batch of one pose, which has model space too. The time is clamped to the clip.
PoseBatch SampleClip(const Skeleton& skeleton, const RigClip& clip, double time);

}  // namespace posecast
