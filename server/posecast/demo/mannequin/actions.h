// Whole-body one-shots that start and end in the idle stance. mannequin.rig.json holds the times of their events.
#pragma once

#include "posecast/demo/mannequin/clip.h"

namespace posecast::mannequin {

Clip Jump();        // In place.
Clip SwordSwing();  // The root travels 0.8 m.
Clip HitReaction();

}  // namespace posecast::mannequin
