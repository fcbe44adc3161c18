// The demo character, made from code so that the project needs no third-party art.
#pragma once

#include <vector>

#include "posecast/demo/mannequin/clip.h"
#include "posecast/demo/mannequin/mesh.h"

namespace posecast::mannequin {

struct Mannequin {
  Mesh mesh;
  std::vector<Clip> clips;
};

Mannequin BuildMannequin();

}  // namespace posecast::mannequin
