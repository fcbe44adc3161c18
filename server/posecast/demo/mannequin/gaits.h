// The loops, all in place. A gait starts as the left foot lands, and the right lands half way, so that they blend.
#pragma once

#include "posecast/demo/mannequin/clip.h"

namespace posecast::mannequin {

Clip Idle();
Clip Walk();             // 1.4 m/s
Clip WalkBack();         // 1.4 m/s
Clip Strafe(Side side);  // 1.4 m/s
Clip Run();              // 4.5 m/s

}  // namespace posecast::mannequin
