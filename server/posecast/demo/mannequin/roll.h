#pragma once

#include "posecast/demo/mannequin/clip.h"
#include "posecast/demo/mannequin/mesh.h"

namespace posecast::mannequin {

// A forward dive roll from the idle stance and back to it, with `body` kept on the ground. The root travels 3 m.
Clip Roll(const Mesh& body);

}  // namespace posecast::mannequin
