// Telling a character's body from the swords, shields and other props in its mesh.
#pragma once

#include <vector>

#include "posecast/wire/rig_info.h"

namespace posecast {

// A mesh's vertices in the rest pose, in model space, listed by the joint that moves each most.
struct BodySkin {
  static BodySkin Of(const RigInfo& rig, const Mesh& mesh);

  std::vector<std::vector<glm::dvec3>> body;
  std::vector<std::vector<glm::dvec3>> props;
  std::vector<bool> is_helper;  // For each joint: see FindHelperJoints.
};

}  // namespace posecast
