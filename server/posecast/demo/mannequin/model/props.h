// The shapes of what the mannequin holds. Each prop has a joint under the right hand, whose scale shows or hides it.
#pragma once

#include "posecast/demo/mannequin/model/mesh.h"

namespace posecast::mannequin {

void AddSword(Mesh& mesh);
void AddPistol(Mesh& mesh);

}  // namespace posecast::mannequin
