// The mannequin's pistol clips. Below the spine they hold the idle stance, so that they can be layered over any gait.
#pragma once

#include <string>

#include "posecast/demo/mannequin/animation/clip.h"

namespace posecast::mannequin {

// Returns a clip of one still, two-handed pose with the barrel `elevation` degrees above level.
Clip Aim(std::string name, float elevation);

// Returns a change of magazine, which starts and ends in the level aim.
Clip Reload();

}  // namespace posecast::mannequin
