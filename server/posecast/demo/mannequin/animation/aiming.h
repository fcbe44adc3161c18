// The mannequin's pistol clips. Below the spine they hold the idle stance, so that they can be layered over any gait.
#pragma once

#include <string>

#include "posecast/demo/mannequin/animation/clip.h"

namespace posecast::mannequin {

// Returns a clip of one static, two-handed aiming pose, with the barrel `elevation` degrees above horizontal.
Clip Aim(std::string name, float elevation);

// Returns a clip of changing the pistol's magazine, which starts and ends aiming horizontally.
Clip Reload();

}  // namespace posecast::mannequin
