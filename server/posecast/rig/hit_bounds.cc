#include "posecast/rig/hit_bounds.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include "posecast/rig/clip_extent.h"
#include "posecast/wire/rig_info.h"

namespace posecast {
namespace {

// Returns the largest absolute component of `scale`.
float LargestOf(const glm::vec3& scale) { return std::max({std::abs(scale.x), std::abs(scale.y), std::abs(scale.z)}); }

// Returns how non-uniform `scale` is: the ratio of its largest absolute component to its smallest.
float DistortionOf(const glm::vec3& scale) {
  const float smallest = std::min({std::abs(scale.x), std::abs(scale.y), std::abs(scale.z)});
  return smallest > 0 ? LargestOf(scale) / smallest : kUnboundedScale;
}

// Measures each joint's unit, distortion and distance. The roles are left to the caller.
std::vector<HitBounds::JointBounds> MeasureJoints(const Skeleton& skeleton) {
  const std::vector<float> units = TranslationUnits(skeleton);
  std::vector<HitBounds::JointBounds> joints(skeleton.size());
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    HitBounds::JointBounds& own = joints[joint];
    own.unit = units[joint];
    own.distance = own.unit * glm::length(skeleton[joint].rest.translation);
    if (const int parent = skeleton[joint].parent; parent != kNoJoint) {
      own.distance += joints[parent].distance;
      own.distortion = std::min(joints[parent].distortion * DistortionOf(skeleton[parent].rest.scale), kUnboundedScale);
    }
  }
  return joints;
}

}  // namespace

HitBounds HitBounds::Of(const RigInfo& rig) {
  const Skeleton& skeleton = rig.skeleton;
  HitBounds bounds{.joints = MeasureJoints(skeleton)};
  const auto in_metres = [&](int joint, float length) {
    return bounds.joints[joint].unit * LargestOf(skeleton[joint].rest.scale) * length;
  };

  for (const Socket& socket : rig.sockets) {
    const float reach = in_metres(socket.joint, glm::length(socket.offset.translation));
    bounds.socket_reach = std::max(bounds.socket_reach, bounds.joints[socket.joint].distance + reach);
    for (int joint = socket.joint; joint != kNoJoint; joint = skeleton[joint].parent)
      bounds.joints[joint].role = Role::kTrunk;
  }

  std::vector<size_t> counts(skeleton.size());
  std::vector<float> reaches(skeleton.size());
  for (const auto& [name, joint, offset, half_extents, radius, group] : rig.hitboxes) {
    const float reach = in_metres(joint, glm::length(offset.translation) + glm::length(half_extents) + radius);
    reaches[joint] = std::max(reaches[joint], reach);
    bounds.hitbox_reach = std::max(bounds.hitbox_reach, bounds.joints[joint].distance + reach);
    ++counts[joint];
  }
  for (int joint = skeleton.size() - 1; joint >= 0; --joint) {
    if (counts[joint] == 0) continue;
    JointBounds& own = bounds.joints[joint];
    own.role = counts[joint] == rig.hitboxes.size() ? Role::kTrunk : Role::kLimb;
    bounds.branches.push_back({joint, reaches[joint]});
    const int parent = skeleton[joint].parent;
    if (parent == kNoJoint) continue;
    counts[parent] += counts[joint];
    const float bone = own.role == Role::kTrunk ? std::numeric_limits<float>::infinity()
                                                : own.distance - bounds.joints[parent].distance;
    reaches[parent] = std::max(reaches[parent], bone + reaches[joint]);
  }
  std::ranges::reverse(bounds.branches);
  return bounds;
}

}  // namespace posecast
