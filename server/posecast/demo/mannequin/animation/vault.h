// The mannequin's vault over a wall.
#pragma once

#include "posecast/demo/mannequin/animation/clip.h"

namespace posecast::mannequin {

// Returns a two-handed vault over a wall that is 1.2 m high and 1.1 m ahead. The root travels 2.2 m along the ground.
Clip Vault();

}  // namespace posecast::mannequin
