// Chooses the clips that the starter graph blends by speed, from how they move and what they are called.
#pragma once

#include <span>

#include "posecast/authoring/locomotion.h"

namespace posecast::authoring {

// Chooses the rig's idle, walk, run and sprint. `plans` holds the measurements of each of the rig's clips.
Gaits FindGaits(const Rig& rig, std::span<const ClipPlan> plans);

}  // namespace posecast::authoring
