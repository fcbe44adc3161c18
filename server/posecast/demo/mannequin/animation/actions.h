// The mannequin's whole-body clips that play once. Each starts and ends in the idle stance. mannequin.rig.json holds
// the times of their events.
#pragma once

#include "posecast/demo/mannequin/animation/clip.h"

namespace posecast::mannequin {

// Returns a jump on the spot.
Clip Jump();
// Returns a flinch from a blow to the chest.
Clip HitReaction();

}  // namespace posecast::mannequin
