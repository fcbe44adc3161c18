#include "posecast/import/rig/hitbox_reader.h"

#include <algorithm>

#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/body/creature.h"
#include "posecast/import/body/hitbox_fit.h"
#include "posecast/import/rig/vector_reader.h"
#include "posecast/rig/references.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {
namespace {

// Returns whether `a` and `b` are the same capsule, allowing for the rounding of a rig file's numbers.
bool IsSameCapsule(const Hitbox& a, const Hitbox& b) {
  const float rounding = 0.01f * (b.radius + glm::length(b.half_extents) + glm::length(b.offset.translation));
  const glm::vec3 half_a = a.offset.rotation * a.half_extents;
  const glm::vec3 half_b = b.offset.rotation * b.half_extents;
  return a.name == b.name && a.joint == b.joint && a.group == b.group &&
         std::abs(a.radius - b.radius) <= 0.01f * b.radius &&
         glm::distance(a.offset.translation, b.offset.translation) <= rounding &&
         std::min(glm::distance(half_a, half_b), glm::distance(half_a, -half_b)) <= rounding;
}

// Returns whether `declared` is exactly what the first release's `posecast init` generated, by fitting capsules to
// every joint and the whole mesh. No user chose such hitboxes, so they do not imply that a prop should stop shots.
bool WereFittedByFirstRelease(std::span<const Hitbox> declared, const Skeleton& skeleton, const BodySkin& skin) {
  BodySkin whole{.body = skin.body, .is_helper = std::vector<bool>(skeleton.size())};
  for (int joint = 0; joint < skeleton.size(); ++joint)
    whole.body[joint].insert(whole.body[joint].end(), skin.props[joint].begin(), skin.props[joint].end());
  return std::ranges::is_permutation(declared, FitHitboxes(skeleton, whole), IsSameCapsule);
}

}  // namespace

Hitbox ReadShape(const v1::Hitbox& message, const Source& source, Diagnostics& diagnostics) {
  const glm::dvec3 position = ReadPoint(message.position(), source, "position", diagnostics);
  if (!(message.radius() >= 0 && message.radius() <= kMaxDistance)) {
    diagnostics.Error(source["radius"], fmt::format("'radius' must be from 0 to {:g}", kMaxDistance));
    return {};
  }
  if (message.size().empty()) {
    if (message.radius() == 0) diagnostics.Error(source["radius"], "a shape needs a 'radius' above 0, or a 'size'");
    if (!message.rotation().empty()) diagnostics.Error(source["rotation"], "only a box has a 'rotation'");
    return CapsuleBetween(position,
                          message.to().empty() ? position : ReadPoint(message.to(), source, "to", diagnostics),
                          message.radius());
  }
  const glm::dvec3 half_extents = ReadPoint(message.size(), source, "size", diagnostics) / 2.0 - message.radius();
  if (!message.to().empty()) diagnostics.Error(source["to"], "a shape has either a 'size' or a 'to'");
  if (std::min({half_extents.x, half_extents.y, half_extents.z}) < 0)
    diagnostics.Error(source["size"], "no side of a box can be less than 0, or than twice the 'radius' of its edges");
  return {.offset = {position, ReadRotation(message.rotation(), source, diagnostics)},
          .half_extents = half_extents,
          .radius = static_cast<float>(message.radius())};
}

void AddHitboxes(const v1::Rig& message, const Source& source, std::span<const JointScale> units, const BodySkin& skin,
                 Rig& rig, Diagnostics& diagnostics) {
  POSECAST_ASSERT(std::ssize(units) == rig.skeleton().size());
  if (message.hitboxes_size() > kMaxHitboxes)
    return diagnostics.Error(source["hitboxes"],
                             fmt::format("this rig has more than the limit of {} hitboxes", kMaxHitboxes));
  std::vector<Hitbox>& hitboxes = rig.info.hitboxes;
  for (const auto* entry : SortedByKey(message.hitboxes())) {
    const Source where = source["hitboxes"][entry->first];
    const std::optional<int> joint = FindJoint(rig, entry->second.joint(), where["joint"], diagnostics);
    if (!joint) continue;
    Hitbox& hitbox = hitboxes.emplace_back(units[*joint].ToJointSpace(ReadShape(entry->second, where, diagnostics)));
    hitbox.name = entry->first;
    hitbox.joint = *joint;
    hitbox.group = entry->second.group();
  }

  const v1::HitboxFit fit = message.fit_hitboxes();
  rig.is_prop = fit == v1::HITBOX_FIT_UNSPECIFIED && !IsCreature(rig.skeleton(), BodyParts::Of(rig.skeleton())) &&
                (hitboxes.empty() || WereFittedByFirstRelease(hitboxes, rig.skeleton(), skin));
  if (fit == v1::HITBOX_FIT_UNSPECIFIED ? hitboxes.empty() : fit != v1::HITBOX_FIT_NONE) {
    for (Hitbox& fitted : fit == v1::HITBOX_FIT_SKELETON ? FitHitboxesToBones(rig.skeleton(), skin)
                                                         : FitHitboxes(rig.skeleton(), skin)) {
      const auto clashes = [&](const Hitbox& other) {
        return other.joint == fitted.joint || other.name == fitted.name;
      };
      if (std::ranges::none_of(hitboxes, clashes)) hitboxes.push_back(std::move(fitted));
    }
    std::ranges::sort(hitboxes, {}, &Hitbox::name);
  }

  rig.hit_bounds = HitBounds::Of(rig.info);
}

}  // namespace posecast
