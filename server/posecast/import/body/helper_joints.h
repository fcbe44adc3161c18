// Tells the joints of a body from its helpers, which are the joints of props, IK controls and the like.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "posecast/import/body/body_parts.h"

namespace posecast {

// How much of the mesh a joint moves.
enum class SkinKind : uint8_t {
  kNone,
  kRigid,   // Only pieces that no other joint moves.
  kSmooth,  // Part of a surface that other joints move too.
};

// Returns whether each joint is a helper, from its name, its skin and its place in the skeleton. A helper may have
// joints of the body below it, as a control above the hips does.
std::vector<bool> FindHelperJoints(const Skeleton& skeleton, const BodyParts& parts, std::span<const SkinKind> skins);

// Returns the metres from the wrist within which a hand's fingers end, judged by the length of its arm.
double HandReach(const Skeleton& skeleton, std::span<const glm::mat4> rest, int hand);

}  // namespace posecast
