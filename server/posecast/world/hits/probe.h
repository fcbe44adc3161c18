// One shape that is tested against one moment, with the rules of its filter. Queries and swings are both made of these.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "posecast/world/hits/obstacle_index.h"
#include "posecast/world/hits/rewind_view.h"

namespace posecast::world_internal {

// Finds what a shape hits. It owns none of what it is given.
struct Probe {
  // Returns the hits that the filter allows and that no obstacle blocks, the nearest first.
  absl::StatusOr<std::vector<Hit>> Find(RewindView::ShouldContinue should_continue) const;
  // Returns the obstacle that keeps the shape from `point`, if there is one and the filter lets obstacles block.
  std::optional<Blockage> FindBlockage(const glm::dvec3& point) const;
  // Returns the obstacle that a ray's axis runs into, as FindBlockage does. An overlap has none.
  std::optional<Blockage> FindEndOfRay() const;
  // Returns where the shape starts: a ray's origin, or an overlap's centre.
  glm::dvec3 origin() const;

  const RewindView& view;
  const ObstacleIndex& obstacles;
  const HitFilter& filter;
  std::variant<Ray, Overlap> shape;
  // For a blade, a point inside its wielder. A hand can reach through a wall, so the way from there is tested too.
  std::optional<glm::dvec3> wielder;
};

}  // namespace posecast::world_internal
