#include "posecast/import/body/creature.h"

#include <algorithm>

#include "posecast/import/model/model.h"
#include "posecast/import/model/pose_error.h"

namespace posecast {
namespace {

// Whether each leg has a thigh, a shin and a foot, or else has two joints and is over a quarter of the skeleton's size.
bool HasJointedLegs(const Skeleton& skeleton, const BodyParts& parts, std::span<const glm::mat4> rest) {
  const double long_leg = PoseError(skeleton).extent() / 4;
  const auto is_jointed = [&](int foot) {
    int joints = 0;
    for (int joint = foot; joint != parts.hips; joint = skeleton[joint].parent) ++joints;
    return joints >= 3 || (joints == 2 && glm::distance(rest[foot][3], rest[parts.hips][3]) > long_leg);
  };
  return parts.has_feet() && std::ranges::all_of(parts.feet, is_jointed);
}

// Counts the unbranched chains of two or more joints that run steeply down to a leaf joint, as an animal's legs do.
int CountHangingChains(const Skeleton& skeleton, std::span<const glm::mat4> rest) {
  std::vector<int> children(skeleton.size());
  for (const Joint& joint : skeleton.joints()) {
    if (joint.parent != kNoJoint) ++children[joint.parent];
  }
  int chains = 0;
  for (int end = 0; end < skeleton.size(); ++end) {
    if (children[end] > 0) continue;
    int top = end;
    while (skeleton[top].parent != kNoJoint && children[skeleton[top].parent] == 1) top = skeleton[top].parent;
    const glm::vec3 rise = rest[top][3] - rest[end][3];
    if (rise.y > 0.6f * glm::length(rise)) ++chains;
  }
  return chains;
}

}  // namespace

bool IsCreature(const Skeleton& skeleton, const BodyParts& parts) {
  const auto has_joint = [&](std::initializer_list<std::string_view> words) {
    return FindNamedJoint(skeleton, words) != kNoJoint;
  };
  // A hammer has a head too, and a guitar has a neck as well.
  if (has_joint({"head"}) && (parts.has_feet() || has_joint({"spine", "tail", "jaw", "wing", "chest"}))) return true;
  if (parts.has_feet() && has_joint({"hips", "pelvis", "spine"})) return true;
  const std::vector<glm::mat4> rest = RestMatrices(skeleton);
  return HasJointedLegs(skeleton, parts, rest) || CountHangingChains(skeleton, rest) >= 4;
}

}  // namespace posecast
