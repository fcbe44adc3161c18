#pragma once

#include "posecast/demo/mannequin/mesh.h"

namespace posecast::mannequin {

// The mannequin, 1.8 m tall, with its props: hard shells over rubber ball joints.
Mesh BuildBody();

}  // namespace posecast::mannequin
