// The mannequin's three cuts, which make a combo when they are played in this order. The root travels 0.8 m in each.
#pragma once

#include "posecast/demo/mannequin/animation/clip.h"

namespace posecast::mannequin {

// Returns a diagonal cut, which starts and ends in the idle stance.
Clip SwordSwing();
// These two start with the sword drawn, and end in the idle stance. One is a level cut from left to right, and the
// other a leaping cut from overhead.
Clip SwordBackhand();
Clip SwordChop();

}  // namespace posecast::mannequin
