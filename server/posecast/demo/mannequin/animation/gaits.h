// The mannequin's looping clips, which all play in place, without root motion. In each gait the left foot lands at the
// start and the right foot halfway, so that the gaits blend.
#pragma once

#include "posecast/demo/mannequin/animation/clip.h"

namespace posecast::mannequin {

// Returns a loop of standing, breathing and shifting weight.
Clip Idle();
// The three walks match a ground speed of 1.4 m/s.
Clip Walk();
Clip WalkBack();
Clip Strafe(Side side);
// The run matches a ground speed of 4.5 m/s.
Clip Run();

}  // namespace posecast::mannequin
