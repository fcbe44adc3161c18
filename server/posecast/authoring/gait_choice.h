// Choosing the clips that the starter graph blends by speed, from how they move and what they are called.
#pragma once

#include <span>

#include "posecast/authoring/locomotion.h"

namespace posecast::authoring {

// `plans` has one for each of the rig's clips, with what has been measured of it.
Gaits FindGaits(const Rig& rig, std::span<const ClipPlan> plans);

}  // namespace posecast::authoring
