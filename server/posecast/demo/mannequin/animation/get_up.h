// The mannequin's ways of getting up from the ground. Each ends in the idle stance, and has no root motion.
#pragma once

#include "posecast/demo/mannequin/animation/clip.h"

namespace posecast::mannequin {

// Returns a rise from lying on the back, with the feet ahead.
Clip GetUpFromBack();
// Returns a rise from lying face down, with the head ahead.
Clip GetUpFromFront();

}  // namespace posecast::mannequin
