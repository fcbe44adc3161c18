#include "posecast/import/hitboxes.h"

#include <algorithm>

#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/import/geometry.h"
#include "posecast/import/hitbox_fit.h"
#include "posecast/rig/references.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {
namespace {

Hitbox ReadHitbox(const v1::Hitbox& message, const Source& source, Diagnostics& diagnostics) {
  const glm::dvec3 position = ReadPoint(message.position(), source, "position", diagnostics);
  if (!(message.radius() >= 0 && message.radius() <= kMaxDistance)) {
    diagnostics.Error(source["radius"], "'radius' must be 0 or more");
    return {};
  }
  if (message.size().empty()) {
    if (message.radius() == 0) diagnostics.Error(source["radius"], "a hitbox needs a 'radius' above 0, or a 'size'");
    if (!message.rotation().empty()) diagnostics.Error(source["rotation"], "only a box has a 'rotation'");
    return CapsuleBetween(position,
                          message.to().empty() ? position : ReadPoint(message.to(), source, "to", diagnostics),
                          message.radius());
  }
  const glm::dvec3 half_extents = ReadPoint(message.size(), source, "size", diagnostics) / 2.0 - message.radius();
  if (!message.to().empty()) diagnostics.Error(source["to"], "a hitbox has either a 'size' or a 'to'");
  if (std::min({half_extents.x, half_extents.y, half_extents.z}) < 0)
    diagnostics.Error(source["size"], "no side of a box can be less than 0, or than twice the 'radius' of its edges");
  return {.offset = {position, ReadRotation(message.rotation(), source, diagnostics)},
          .half_extents = half_extents,
          .radius = static_cast<float>(message.radius())};
}

// As if every bone were at its longest, and all lay in a line.
float ReachOfHitboxes(const Rig& rig) {
  const Skeleton& skeleton = rig.skeleton();
  std::vector<float> reaches(skeleton.size());
  std::vector<float> units(skeleton.size());
  for (const int joint : rig.hit_joints) {
    float bone = 0;
    float scale = 0;
    const auto widen = [&](const Transform& local) {
      bone = std::max(bone, glm::length(local.translation));
      scale = std::max({scale, std::abs(local.scale.x), std::abs(local.scale.y), std::abs(local.scale.z)});
    };
    widen(skeleton[joint].rest);
    for (const RigClip& clip : rig.clips) {
      if (joint >= std::max(clip.keys->translations().joints, clip.keys->scales().joints)) continue;
      for (size_t key = 0; key < clip.keys->key_count(); ++key) widen(clip.keys->Key(skeleton, key, joint));
    }
    const int parent = skeleton[joint].parent;
    reaches[joint] = parent == kNoJoint ? bone : reaches[parent] + units[parent] * bone;
    units[joint] = (parent == kNoJoint ? 1 : units[parent]) * scale;
  }
  float reach = 0;
  for (const Hitbox& hitbox : rig.info.hitboxes) {
    reach = std::max(reach,
                     reaches[hitbox.joint] + units[hitbox.joint] * (glm::length(hitbox.offset.translation) +
                                                                    glm::length(hitbox.half_extents) + hitbox.radius));
  }
  return reach;
}

}  // namespace

void AddHitboxes(const v1::Rig& message, const Source& source, Rig& rig, Diagnostics& diagnostics) {
  if (message.hitboxes_size() > kMaxHitboxes)
    return diagnostics.Error(source["hitboxes"],
                             fmt::format("this rig has more than the limit of {} hitboxes", kMaxHitboxes));
  std::vector<Hitbox>& hitboxes = rig.info.hitboxes;
  for (const auto* entry : SortedByKey(message.hitboxes())) {
    const Source where = source["hitboxes"][entry->first];
    const std::optional<int> joint = FindJoint(rig.skeleton(), entry->second.joint(), where["joint"], diagnostics);
    if (!joint) continue;
    Hitbox& hitbox = hitboxes.emplace_back(ReadHitbox(entry->second, where, diagnostics));
    hitbox.name = entry->first;
    hitbox.joint = *joint;
    hitbox.group = entry->second.group();
  }

  const v1::HitboxFit fit = message.fit_hitboxes();
  if (fit == v1::HITBOX_FIT_UNSPECIFIED ? hitboxes.empty() : fit != v1::HITBOX_FIT_NONE) {
    const Mesh none;
    for (Hitbox& fitted : FitHitboxes(rig.info, fit == v1::HITBOX_FIT_SKELETON ? none : rig.mesh)) {
      const auto clashes = [&](const Hitbox& other) {
        return other.joint == fitted.joint || other.name == fitted.name;
      };
      if (std::ranges::none_of(hitboxes, clashes)) hitboxes.push_back(std::move(fitted));
    }
    std::ranges::sort(hitboxes, {}, &Hitbox::name);
  }

  std::vector<bool> is_needed(rig.skeleton().size());
  for (const Hitbox& hitbox : hitboxes) {
    for (int joint = hitbox.joint; joint != kNoJoint && !is_needed[joint]; joint = rig.skeleton()[joint].parent)
      is_needed[joint] = true;
  }
  for (int joint = 0; joint < rig.skeleton().size(); ++joint) {
    if (is_needed[joint]) rig.hit_joints.push_back(joint);
  }
  rig.hit_reach = ReachOfHitboxes(rig);
}

}  // namespace posecast
