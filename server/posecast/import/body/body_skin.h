// Separates a character's body from the swords, shields and other props in its mesh.
#pragma once

#include <vector>

#include "posecast/wire/rig_info.h"

namespace posecast {

// A mesh's vertices in the rest pose, in model space, split into body and props. Each vertex is listed under the joint
// that moves it most.
struct BodySkin {
  // Classifies each vertex of `mesh` as body or prop.
  static BodySkin Of(const RigInfo& rig, const Mesh& mesh);

  std::vector<std::vector<glm::dvec3>> body;   // For each joint, its vertices that belong to the body.
  std::vector<std::vector<glm::dvec3>> props;  // For each joint, its vertices that belong to props.
  std::vector<bool> is_helper;  // For each joint, whether it belongs to a prop or a rigging aid. See FindHelperJoints.
};

}  // namespace posecast
