// The mannequin's dive roll, the one clip that needs the mesh to keep the body on the ground.
#pragma once

#include "posecast/demo/mannequin/animation/clip.h"
#include "posecast/demo/mannequin/model/mesh.h"

namespace posecast::mannequin {

// Returns a forward roll from the idle stance and back to it, with `body` kept on the ground. The root travels 3 m.
Clip Roll(const Mesh& body);

}  // namespace posecast::mannequin
