// Chooses the idle and the *gaits* (walk, run and sprint clips) that the graph from `posecast init` blends by speed. It
// goes by the clips' motion and names.
#pragma once

#include <span>

#include "posecast/authoring/locomotion.h"

namespace posecast::authoring {

// Chooses the rig's idle, walk, run and sprint. `plans` holds the measurements of each of the rig's clips.
Gaits FindGaits(const Rig& rig, std::span<const ClipPlan> plans);

}  // namespace posecast::authoring
