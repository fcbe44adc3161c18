// The demo's second body type: the mannequin's parts in other proportions, with a beard and with eyes that can blink.
#pragma once

#include "posecast/demo/mannequin/model/mesh.h"

namespace posecast::mannequin {

// Returns the dwarf's rest pose. It has the mannequin's joints, in other places.
Pose DwarfRestPose();
// Returns the dwarf's mesh, bound in that pose: a figure 1.4 m tall.
Mesh BuildDwarfBody();

}  // namespace posecast::mannequin
