// Poses a skeleton from one clip without a graph, for `posecast sample` and the studio.
#pragma once

#include "posecast/pose/batch.h"
#include "posecast/rig/rig.h"

namespace posecast {

// Returns a batch that holds the clip's pose at `time`, in both local and model space. The time is clamped to the clip.
PoseBatch SampleClip(const Skeleton& skeleton, const RigClip& clip, double time);

}  // namespace posecast
