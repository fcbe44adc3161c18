// The shape of the mannequin's body.
#pragma once

#include "posecast/demo/mannequin/model/mesh.h"

namespace posecast::mannequin {

// Returns the whole mesh with its props: a figure 1.8 m tall, of hard shells over rubber ball joints.
Mesh BuildBody();

}  // namespace posecast::mannequin
