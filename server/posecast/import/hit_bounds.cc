#include "posecast/import/hit_bounds.h"

#include <algorithm>
#include <ranges>

namespace posecast {
namespace {

struct Stretch {
  void Widen(const Transform& local) {
    bone = std::max(bone, glm::length(local.translation));
    scale = std::max({scale, std::abs(local.scale.x), std::abs(local.scale.y), std::abs(local.scale.z)});
  }

  void Widen(const Skeleton& skeleton, const Clip& clip, int joint) {
    Widen(skeleton[joint].rest);
    if (joint >= std::max(clip.translations().joints, clip.scales().joints)) return;
    for (size_t key = 0; key < clip.key_count(); ++key) Widen(clip.Key(skeleton, key, joint));
  }

  float bone = 0;
  float scale = 0;
};

}  // namespace

void BoundHitboxes(Rig& rig) {
  const Skeleton& skeleton = rig.skeleton();
  const std::vector<Hitbox>& hitboxes = rig.info.hitboxes;
  std::vector<size_t> counts(skeleton.size());
  for (const Hitbox& hitbox : hitboxes) {
    for (int joint = hitbox.joint; joint != kNoJoint; joint = skeleton[joint].parent) ++counts[joint];
  }

  HitBounds& bounds = rig.hit_bounds;
  bounds.units.resize(skeleton.size());
  std::vector<float> units(skeleton.size());
  std::vector<float> bones(skeleton.size());
  int trunk = kNoJoint;
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    if (counts[joint] == 0) continue;
    const float unit = skeleton[joint].parent == kNoJoint ? 1 : units[skeleton[joint].parent];
    const bool has_all = counts[joint] == hitboxes.size();
    Stretch most;
    most.Widen(skeleton[joint].rest);
    if (has_all) bounds.rest_travel += unit * most.bone;
    for (RigClip& clip : rig.clips) {
      Stretch own;
      own.Widen(skeleton, *clip.keys, joint);
      if (has_all) clip.travel += unit * own.bone;
      most = {std::max(most.bone, own.bone), std::max(most.scale, own.scale)};
    }
    units[joint] = unit * most.scale;
    bones[joint] = unit * most.bone;
    bounds.units[joint] = unit;
    if (has_all) trunk = joint;
    bounds.branches.push_back({joint, 0});
  }

  std::vector<float> reaches(skeleton.size());
  for (const auto& [name, joint, offset, half_extents, radius, group] : hitboxes)
    reaches[joint] =
        std::max(reaches[joint], units[joint] * (glm::length(offset.translation) + glm::length(half_extents) + radius));
  for (auto& [joint, reach] : std::views::reverse(bounds.branches)) {
    reach = reaches[joint];
    const int parent = skeleton[joint].parent;
    float& above = parent != kNoJoint ? reaches[parent] : bounds.reach;
    above = std::max(above, bones[joint] + reach);
  }
  if (trunk != kNoJoint) bounds.reach = reaches[trunk];
}

}  // namespace posecast
