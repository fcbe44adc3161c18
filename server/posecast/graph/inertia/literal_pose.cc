#include "posecast/graph/inertia/literal_pose.h"

#include <algorithm>
#include <array>

#include "posecast/base/per_thread.h"
#include "posecast/graph/arcs/joint_rotations.h"
#include "posecast/graph/runtime/recipe_writer.h"
#include "posecast/pose/exact_pose.h"

namespace posecast::graph {
namespace {

using Kind = Operation::Kind;

// Computes every joint of two recipes. The result is valid until this thread's next call.
std::array<ExactPose, 2>& RunBoth(const Skeleton& skeleton, const Recipe& a, const Recipe& b) {
  static const PerThread<std::array<ExactPose, 2>> scratch;
  std::array<ExactPose, 2>& poses = scratch.Get();
  poses[0].RunAll(skeleton, a);
  poses[1].RunAll(skeleton, b);
  return poses;
}

// Returns whether two translations, or two scales, differ by more than rounding.
bool AreApart(const glm::vec3& a, const glm::vec3& b) { return glm::distance(a, b) > 1e-4f * (0.01f + glm::length(a)); }
// Returns whether two rotations differ by more than a hundredth of a degree.
bool AreApart(const glm::quat& a, const glm::quat& b) { return glm::length(glm::dquat(a) - WithSignOf(a, b)) > 1e-4; }

// Writes the joints of `pose`, which is one of `both`. The two recipes must have the same operations, so this writes
// whatever is not at rest in either pose.
void WriteJoints(const ExactPose& pose, const std::array<ExactPose, 2>& both, const Skeleton& skeleton,
                 RecipeWriter recipe) {
  const auto moves = [&](int joint, auto part) {
    return std::ranges::any_of(
        both, [&](const ExactPose& each) { return AreApart(skeleton[joint].rest.*part, each.Local(joint).*part); });
  };
  recipe.Rest();
  uint16_t turned = 0;
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    if (!moves(joint, &Transform::rotation)) continue;
    const glm::dquat side = WithSignOf({1, 0, 0, 0}, both[0].Local(joint).rotation);
    recipe.Arguments(ToRodrigues(WithSignOf(side, pose.Local(joint).rotation)), joint);
    ++turned;
  }
  recipe.Write(Kind::kSetRotations, 0, turned);

  for (int joint = 0; joint < skeleton.size(); ++joint) {
    if (moves(joint, &Transform::translation)) {
      recipe.Arguments(pose.Local(joint).translation, Operation::kReplace);
      recipe.Write(Kind::kTranslate, 1, joint);
    }
    const float rest_size = glm::length(skeleton[joint].rest.scale);
    if (!moves(joint, &Transform::scale)) continue;
    const float size = glm::length(pose.Local(joint).scale);
    rest_size > 0 ? recipe.Argument(size / rest_size, 0)
                  : recipe.Argument(pose.Local(joint).scale.x, Operation::kReplace);
    recipe.Write(Kind::kScale, 1, joint);
  }
}

}  // namespace

void MakeLiteral(PosePair& pair, const Skeleton& skeleton, std::span<const Library* const> libraries) {
  const std::array<ExactPose, 2>& both = RunBoth(skeleton, {pair.present, libraries}, {pair.other, libraries});
  for (std::vector<Operation>* operations : {&pair.present, &pair.other}) {
    operations->clear();
    RecipeWriter recipe(*operations, 0, false, false);
    WriteJoints(both[operations == &pair.present ? 0 : 1], both, skeleton, recipe);
    for (size_t morph = 0; morph < skeleton.morphs().size(); ++morph) {
      const float change = both[0].morph_weights()[morph] - skeleton.rest_weights()[morph];
      if (change != 0) recipe.Write(Kind::kAddMorph, change, morph);
    }
  }
  pair.RoundDifferences();
}

bool LookDifferent(const Skeleton& skeleton, const Recipe& a, const Recipe& b) {
  const auto& [first, second] = RunBoth(skeleton, a, b);
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const Transform u = first.Local(joint);
    const Transform v = second.Local(joint);
    if (AreApart(u.rotation, v.rotation) || AreApart(u.translation, v.translation) || AreApart(u.scale, v.scale))
      return true;
  }
  return !std::ranges::equal(first.morph_weights(), second.morph_weights(),
                             [](float u, float v) { return std::abs(u - v) < 1e-3f; });
}

}  // namespace posecast::graph
