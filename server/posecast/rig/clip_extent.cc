#include "posecast/rig/clip_extent.h"

#include <algorithm>
#include <cmath>

#include "posecast/base/assert.h"
#include "posecast/pose/portable_math.h"

namespace posecast {
namespace {

// The approximate limit on the total of the changes left out of ClipExtent::changes, in metres and in relative scale.
constexpr float kUnlistedChange = 0.01f;

// Measures how far the clip translates and scales one joint. `unit` is the metres in one unit of its translation.
ClipExtent::Change MeasureChange(const Skeleton& skeleton, const Clip& clip, int joint, float unit) {
  ClipExtent::Change change{joint, -1, 0, 1, 1};
  if (joint >= std::max(clip.translations().joints, clip.scales().joints)) return change;
  const Transform& rest = skeleton[joint].rest;
  for (size_t key = 0; key < clip.key_count(); ++key) {
    const Transform local = clip.Key(skeleton, key, joint);
    change.shift = std::max(change.shift, unit * glm::distance(local.translation, rest.translation));
    for (int axis = 0; axis < 3; ++axis) {
      if (local.scale[axis] == rest.scale[axis]) continue;
      const float ratio = rest.scale[axis] != 0 ? local.scale[axis] / rest.scale[axis] : kUnboundedScale;
      change.growth = std::clamp(std::abs(ratio), change.growth, kUnboundedScale);
      change.shrinkage = std::clamp(ratio > 0 ? 1 / ratio : kUnboundedScale, change.shrinkage, kUnboundedScale);
    }
  }
  return change;
}

// Fills in the extent's `changes`, and sums up those that are too small to list.
void ListChanges(const Skeleton& skeleton, const Clip& clip, ClipExtent& extent) {
  const std::vector<float> units = TranslationUnits(skeleton);
  const float smallest = kUnlistedChange / static_cast<float>(std::max(skeleton.size(), 1));
  std::vector<int> nearest_change(skeleton.size());
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    ClipExtent::Change change = MeasureChange(skeleton, clip, joint, units[joint]);
    const int parent = skeleton[joint].parent;
    nearest_change[joint] = change.above = parent != kNoJoint ? nearest_change[parent] : -1;
    const float scaling = std::max(change.growth, change.shrinkage);
    if (change.shift < smallest && scaling < 1 + smallest) {
      extent.other_shifts += change.shift;
      extent.other_scaling *= scaling;
    } else {
      nearest_change[joint] = static_cast<int>(extent.changes.size());
      extent.changes.push_back(change);
    }
  }
}

// Returns a cone around all of a joint's rotations. Neighbouring keys have quaternions of the same sign, so the cone
// holds the arcs between them too.
ClipExtent::Cone MeasureCone(const Skeleton& skeleton, const Clip& clip, int joint) {
  const auto rotation_at = [&](size_t key) { return glm::dquat(clip.Key(skeleton, key, joint).rotation); };
  if (joint >= clip.rotations().joints) return {rotation_at(0), 0};

  glm::dquat sum(0, 0, 0, 0);
  for (size_t key = 0; key < clip.key_count(); ++key) sum += rotation_at(key);
  const glm::dquat centre = glm::normalize(sum);
  glm::dquat furthest = centre;
  for (size_t key = 0; key < clip.key_count(); ++key) {
    const glm::dquat rotation = rotation_at(key);
    if (glm::dot(rotation, centre) < glm::dot(furthest, centre)) furthest = rotation;
  }
  return {centre, AngleBetween(centre, furthest)};
}

// Returns whether a rotation in cone `a` and one in cone `b` may be at least `angle` apart.
bool MayDifferBy(const ClipExtent::Cone& a, const ClipExtent::Cone& b, double angle) {
  const double gap = angle - a.radius - b.radius;
  // This polynomial is never less than the gap's cosine.
  const double cosine = 1 - gap * gap / 2 * (1 - gap * gap / 12);
  return gap <= 0 || std::abs(glm::dot(a.centre, b.centre)) <= cosine;
}

// Returns a cone that holds only the joint's rest rotation.
ClipExtent::Cone RestCone(const Skeleton& skeleton, int joint) { return {skeleton[joint].rest.rotation, 0}; }

}  // namespace

ClipExtent ClipExtent::Of(const Skeleton& skeleton, const Clip& clip) {
  ClipExtent extent;
  ListChanges(skeleton, clip, extent);
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const Cone& cone = extent.cones.emplace_back(MeasureCone(skeleton, clip, joint));
    if (MayDifferBy(cone, RestCone(skeleton, joint), kOpposedAngle / 2))
      extent.wide_joints.push_back(static_cast<uint16_t>(joint));
  }
  return extent;
}

std::vector<float> TranslationUnits(const Skeleton& skeleton) {
  std::vector<float> units(skeleton.size(), 1);
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const int parent = skeleton[joint].parent;
    if (parent == kNoJoint) continue;
    const glm::vec3 scale = glm::abs(skeleton[parent].rest.scale);
    units[joint] = units[parent] * std::max({scale.x, scale.y, scale.z});
  }
  return units;
}

double AngleBetween(const glm::dquat& a, const glm::dquat& b) {
  return 2 * portable::Atan2(glm::length(a + b * -1.0), glm::length(a + b));
}

// Of two rotations that are opposed, one is at least half that angle from the rest pose. So only wide joints need
// testing.
bool MarkOpposedJoints(const Skeleton& skeleton, std::span<const ClipExtent* const> clips,
                       std::vector<bool>& is_opposed) {
  POSECAST_ASSERT(std::ssize(is_opposed) == skeleton.size());
  bool has_any = false;
  for (const ClipExtent* clip : clips) {
    for (const uint16_t joint : clip->wide_joints) {
      const ClipExtent::Cone& cone = clip->cones[joint];
      const auto opposes = [&](const ClipExtent* other) {
        return MayDifferBy(cone, other->cones[joint], kOpposedAngle);
      };
      if (MayDifferBy(cone, RestCone(skeleton, joint), kOpposedAngle) || std::ranges::any_of(clips, opposes))
        is_opposed[joint] = has_any = true;
    }
  }
  return has_any;
}

}  // namespace posecast
