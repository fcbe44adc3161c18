#include "posecast/world/hits/probe.h"

#include "posecast/base/status_macros.h"
#include "posecast/rig/references.h"

namespace posecast::world_internal {

glm::dvec3 Probe::origin() const {
  const auto* ray = std::get_if<Ray>(&shape);
  return ray != nullptr ? ray->origin : std::get<Overlap>(shape).centre;
}

std::optional<Blockage> Probe::FindBlockage(const glm::dvec3& point) const {
  if (!filter.blocked_by_obstacles) return std::nullopt;
  const std::optional<Blockage> before_hand = wielder ? obstacles.FindBetween(*wielder, origin()) : std::nullopt;
  return before_hand ? before_hand : obstacles.FindBetween(origin(), point);
}

std::optional<Blockage> Probe::FindEndOfRay() const {
  const auto* ray = std::get_if<Ray>(&shape);
  if (ray == nullptr || !(ray->length >= 0 && ray->length <= kMaxDistance)) return std::nullopt;
  return FindBlockage(ray->origin + glm::normalize(ray->direction) * ray->length);
}

absl::StatusOr<std::vector<Hit>> Probe::Find(RewindView::ShouldContinue should_continue) const {
  const auto find = [&](const auto& each) { return view.Find(each, &filter, should_continue); };
  if (!filter.blocked_by_obstacles) return std::visit(find, shape);

  const auto is_blocked = [this](const Hit& hit) { return FindBlockage(hit.point).has_value(); };
  const auto* ray = std::get_if<Ray>(&shape);
  if (ray == nullptr) {
    POSECAST_ASSIGN(std::vector<Hit> hits, std::visit(find, shape));
    std::erase_if(hits, is_blocked);
    return hits;
  }
  Ray shortened = *ray;
  if (const std::optional<Blockage> end = FindEndOfRay()) shortened.length = glm::distance(ray->origin, end->point);
  if (ray->radius == 0) return find(shortened);
  // A thick ray can touch someone through a wall beside it, and must then go on to the next.
  shortened.pierces = true;
  POSECAST_ASSIGN(std::vector<Hit> hits, find(shortened));
  std::erase_if(hits, is_blocked);
  if (!ray->pierces && !hits.empty()) hits.resize(1);
  return hits;
}

}  // namespace posecast::world_internal
