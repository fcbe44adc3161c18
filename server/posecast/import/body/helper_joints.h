// Separates a body's own joints from its *helpers*: the joints of props, and *controls*, which are joints that
// animators pose the rig with, such as IK targets and pole vectors.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "posecast/import/body/body_parts.h"

namespace posecast {

// How the mesh is skinned to a joint.
enum class SkinKind : uint8_t {
  kNone,    // The joint moves no vertices.
  kRigid,   // It moves only separate pieces of the mesh, which no other joint moves.
  kSmooth,  // It moves part of a surface that other joints move too.
};

// Returns whether each joint is a helper, from its name, its skin and its place in the skeleton. A helper may have
// joints of the body below it, as a control above the hips does.
std::vector<bool> FindHelperJoints(const Skeleton& skeleton, const BodyParts& parts, std::span<const SkinKind> skins);

// Returns the furthest that the fingers of `hand` could reach from the wrist, in metres, estimated from the arm's
// length. `rest` has the joints' model-space matrices in the rest pose.
double HandReach(const Skeleton& skeleton, std::span<const glm::mat4> rest, int hand);

}  // namespace posecast
