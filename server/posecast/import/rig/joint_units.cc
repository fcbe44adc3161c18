#include "posecast/import/rig/joint_units.h"

#include <algorithm>
#include <cmath>

#include "posecast/import/body/body_parts.h"
#include "posecast/import/model/model.h"

namespace posecast {
namespace {

constexpr float kMaxStretch = 4;  // A joint scaled up or down by this factor or more is taken to change units.

// Returns the largest absolute component of `scale`.
float LargestFactor(const glm::vec3& scale) {
  return std::max({std::abs(scale.x), std::abs(scale.y), std::abs(scale.z)});
}

// Flags the joints whose scale applies to the whole body: the hips, the first joint at which the skeleton forks, and
// their ancestors.
std::vector<bool> JointsThatCarryTheBody(const Skeleton& skeleton) {
  const auto joints = skeleton.joints();
  int fork = MainRoot(skeleton);
  while (std::ranges::count(joints, fork, &Joint::parent) == 1)
    fork = static_cast<int>(std::ranges::find(joints, fork, &Joint::parent) - joints.begin());
  if (std::ranges::count(joints, fork, &Joint::parent) == 0) fork = MainRoot(skeleton);
  std::vector<bool> carries(skeleton.size());
  for (int joint : {fork, BodyParts::Of(skeleton).hips}) {
    for (; joint != kNoJoint; joint = skeleton[joint].parent) carries[joint] = true;
  }
  return carries;
}

// Returns the joint's scale when it is visible. That is its rest scale, unless the rest pose hides the joint by
// shrinking it; then it is the largest scale that any clip gives it.
glm::vec3 ScaleWhenShown(const Rig& rig, int joint) {
  const glm::vec3 rest = rig.skeleton()[joint].rest.scale;
  if (LargestFactor(rest) * kMaxStretch > 1) return rest;
  glm::vec3 largest = rest;
  for (const RigClip& clip : rig.clips) {
    for (size_t key = 0; key < clip.keys->key_count() && joint < clip.keys->scales().joints; ++key)
      largest = std::ranges::max(largest, clip.keys->Key(rig.skeleton(), key, joint).scale, {}, LargestFactor);
  }
  return LargestFactor(largest) > kMaxStretch * LargestFactor(rest) ? largest : rest;
}

}  // namespace

std::vector<JointScale> JointUnitsOf(const Rig& rig) {
  const Skeleton& skeleton = rig.skeleton();
  if (skeleton.size() == 0) return {};
  const std::vector<bool> carries_body = JointsThatCarryTheBody(skeleton);
  const std::vector<glm::mat4> rest = RestMatrices(skeleton);
  std::vector<glm::dmat3> axes(skeleton.size());
  std::vector<JointScale> units(skeleton.size());
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const int parent = skeleton[joint].parent;
    Transform local = skeleton[joint].rest;
    if (!carries_body[joint]) {
      local.scale = ScaleWhenShown(rig, joint);
      const float factor = LargestFactor(local.scale);
      if (parent != kNoJoint && factor < kMaxStretch && factor * kMaxStretch > 1) local.scale = glm::sign(local.scale);
    }
    axes[joint] = (parent != kNoJoint ? axes[parent] : glm::dmat3(1.0)) * glm::dmat3(ToMatrix(local));
    // A joint may undo the scale above it, as Maya's scale compensation does.
    if (local.scale != skeleton[joint].rest.scale && JointScale(glm::dmat3(rest[joint])).is_metre() &&
        ScaleWhenShown(rig, joint) == skeleton[joint].rest.scale)
      axes[joint] = glm::dmat3(rest[joint]);
    units[joint] = JointScale(axes[joint]);
  }
  return units;
}

}  // namespace posecast
