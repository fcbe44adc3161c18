// Evaluates a recipe for only the rotations of a few joints, ignoring IK and look-at. Unlike the pose kernels, it gives
// bit-identical results on every machine. arcs.h says what this is for.
#pragma once

#include <array>
#include <optional>

#include <absl/functional/function_ref.h>

#include "posecast/graph/arcs/opposed_joints.h"
#include "posecast/pose/recipe.h"

namespace posecast::graph {

// Returns `rotation` or its negation, which is the same rotation: whichever is in the same hemisphere as `other`.
inline glm::dquat WithSignOf(const glm::dquat& other, const glm::dquat& rotation) {
  return glm::dot(other, rotation) < 0 ? -rotation : rotation;
}

// The input rotations and weights of one joint in one mix operation. For an additive layer, the inputs are its
// reference and its pose. For a kRotate, they are the joint's rotation before the operation, and after it at full
// weight.
struct JointMix {
  // Returns the normalized weighted sum of the rotations (nlerp), without changing their signs.
  glm::dquat Sum() const;

  int joint;
  size_t count;  // The number of inputs: two or three.
  std::array<glm::dquat, 3> rotations;
  std::array<double, 3> weights;  // The inputs' weights, which sum to 1.
};

// A callback that can override how a joint is mixed. `operation` is the mix's index in the recipe. It returns the
// joint's mixed rotation, or nothing to use the shortest arc.
using MixRule = absl::FunctionRef<std::optional<glm::dquat>(size_t operation, const JointMix& mix)>;

// The quaternion dot product of two rotations 80 degrees apart. Inputs that are closer than this cannot pass half a
// turn by the next tick, unless one jumps to another pose.
inline constexpr double kFarApartCosine = 0.766;

// Evaluates `recipe` for the joints that FindOpposedJoints returns, and calls `rule` for each mix of each such joint.
// It may skip a mix in which one input has all the weight, and a mix whose inputs are not far apart, unless the joint
// is in `watched`. The recipe's libraries must be a world's, since a client's have no clip extents.
void RunJointRotations(const Recipe& recipe, const Skeleton& skeleton, const JointSet& watched, MixRule rule);

}  // namespace posecast::graph
