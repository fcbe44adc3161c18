// The pistol clips. Below the spine they hold the idle stance, so that they can be layered over any gait.
#pragma once

#include <string>

#include "posecast/demo/mannequin/clip.h"

namespace posecast::mannequin {

// A held, two-handed pose with the barrel `elevation` degrees above level.
Clip Aim(std::string name, float elevation);

// Starts and ends in the level aim.
Clip Reload();

}  // namespace posecast::mannequin
