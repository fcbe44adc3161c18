// Runs a recipe for the rotations of a few joints, with the same bits on every machine, which the kernels do not give.
// It leaves out IK and look-at. arcs.h says what this is for.
#pragma once

#include <array>
#include <optional>

#include <absl/functional/function_ref.h>

#include "posecast/graph/arcs/opposed_joints.h"
#include "posecast/pose/recipe.h"

namespace posecast::graph {

// Returns the same rotation, as whichever of its two quaternions is nearer to `other`.
inline glm::dquat WithSignOf(const glm::dquat& other, const glm::dquat& rotation) {
  return glm::dot(other, rotation) < 0 ? -rotation : rotation;
}

// One joint of one mix. For an additive layer, the inputs are its reference and its pose. For a kRotate, they are the
// joint as it was and as it would be at full weight.
struct JointMix {
  // Returns the normalized weighted sum of the rotations, with the signs that they have.
  glm::dquat Sum() const;

  int joint;
  size_t count;  // The number of inputs: two or three.
  std::array<glm::dquat, 3> rotations;
  std::array<double, 3> weights;  // The inputs' weights, which sum to 1.
};

// Decides how a joint is mixed. It is given the index of the mixing operation, and returns the joint's result, or
// nothing to have it mixed the short way round.
using MixRule = absl::FunctionRef<std::optional<glm::dquat>(size_t operation, const JointMix& mix)>;

// Inputs that are less than 80 degrees apart cannot pass half a turn by the next tick, other than by a cut. This is the
// cosine of half that angle.
inline constexpr double kFarApartCosine = 0.766;

// Calls `rule` for the mixes of each joint on which the recipe's poses may be half a turn apart. It may leave out a mix
// in which one input has all the weight, and one whose inputs are not far apart unless its joint is `watched`.
// The recipe's libraries must be a world's.
void RunJointRotations(const Recipe& recipe, const Skeleton& skeleton, const JointSet& watched, MixRule rule);

}  // namespace posecast::graph
