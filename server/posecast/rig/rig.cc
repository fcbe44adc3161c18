#include "posecast/rig/rig.h"

#include <algorithm>

namespace posecast {

const RigClip* Rig::FindClip(std::string_view name) const {
  const auto found = std::ranges::find(clips, name, &RigClip::name);
  return found != clips.end() ? &*found : nullptr;
}

bool SameSkeleton(const Skeleton& a, const Skeleton& b) {
  // Two exports of one skeleton differ by rounding.
  const auto near = [](const glm::vec3& u, const glm::vec3& v) {
    return glm::distance(u, v) <= 1e-4f * (0.01f + glm::length(u));
  };
  return &a == &b || std::ranges::equal(a.joints(), b.joints(), [&](const Joint& u, const Joint& v) {
    return u.name == v.name && u.parent == v.parent && near(u.rest.translation, v.rest.translation) &&
           near(u.rest.scale, v.rest.scale) && std::abs(glm::dot(u.rest.rotation, v.rest.rotation)) > 0.99999f;
  });
}

}  // namespace posecast
