// The mannequin's ways of getting up from the ground. Each ends in the idle stance, and has no root motion.
// `body` is the mesh, which they keep above the ground.
#pragma once

#include "posecast/demo/mannequin/animation/clip.h"
#include "posecast/demo/mannequin/model/mesh.h"

namespace posecast::mannequin {

// Returns a rise from lying on the back, with the feet ahead.
Clip GetUpFromBack(const Mesh& body);
// Returns a rise from lying face down, with the head ahead.
Clip GetUpFromFront(const Mesh& body);

}  // namespace posecast::mannequin
