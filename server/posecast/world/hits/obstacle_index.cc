#include "posecast/world/hits/obstacle_index.h"

#include <algorithm>
#include <array>

#include "posecast/world/hits/posed_hitbox.h"

namespace posecast::world_internal {
namespace {

// This many metres at each end of a line are left out, so that a surface there does not block it.
constexpr double kClearance = 0.001;

using Triangle = std::array<glm::dvec3, 3>;

Triangle TriangleOf(const Obstacle& mesh, size_t number) {
  const uint32_t* corners = &mesh.indices[3 * number];
  return {mesh.vertices[corners[0]], mesh.vertices[corners[1]], mesh.vertices[corners[2]]};
}

// Returns a sphere that holds all of `points`.
BoxTree::Sphere SphereAround(const auto& points, uint32_t item) {
  glm::dvec3 least(points[0]);
  glm::dvec3 most(points[0]);
  for (const glm::dvec3 point : points) {
    least = glm::min(least, point);
    most = glm::max(most, point);
  }
  return {(least + most) / 2.0, glm::distance(least, most) / 2, item};
}

// Returns the distance along the beam's axis at which it passes through the triangle, from either side. The edges are
// slightly generous, so that nothing slips between two triangles.
std::optional<double> CastAtTriangle(const Beam& beam, const Triangle& corners) {
  constexpr double kEdge = 1e-9;
  const glm::dmat3 axes(corners[1] - corners[0], corners[2] - corners[0], -beam.direction);
  if (glm::determinant(axes) == 0) return std::nullopt;
  const glm::dvec3 at = glm::inverse(axes) * (beam.origin - corners[0]);
  const bool is_inside = at.x >= -kEdge && at.y >= -kEdge && at.x + at.y <= 1 + kEdge;
  return is_inside && at.z >= 0 && at.z <= beam.length ? std::optional(at.z) : std::nullopt;
}

}  // namespace

void ObstacleIndex::Rebuild() const {
  version_ = obstacles_.version();
  auto earlier = std::exchange(entries_, {});
  items_.clear();
  std::vector<BoxTree::Sphere> spheres;
  for (const auto& [name, obstacle] : obstacles_.all()) {
    const bool is_new = !entries_.insert(earlier.extract(obstacle)).inserted;
    Entry& entry = entries_[obstacle];
    if (is_new) {
      entry.bounds = obstacle->indices.empty()
                         ? BoxTree::Sphere{glm::dvec3(0.0), glm::length(obstacle->half_extents) + obstacle->radius}
                         : SphereAround(obstacle->vertices, 0);
    }
    const auto& [position, rotation] = obstacle->placement;
    spheres.push_back(
        {position + rotation * entry.bounds.centre, entry.bounds.radius, static_cast<uint32_t>(items_.size())});
    items_.emplace_back(obstacle.get(), &entry);
  }
  tree_.Build(spheres);
}

std::optional<double> ObstacleIndex::Cast(const Obstacle& obstacle, Entry& entry, const Beam& beam) {
  const glm::dquat back = glm::conjugate(obstacle.placement.rotation);
  const Beam local{back * (beam.origin - obstacle.placement.position), back * beam.direction, beam.length, 0};
  if (obstacle.indices.empty()) {
    const std::optional<Contact> contact = PosedHitbox(obstacle.half_extents, obstacle.radius).Cast(local);
    return contact ? std::optional(contact->distance) : std::nullopt;
  }
  if (!entry.triangles) {
    std::vector<BoxTree::Sphere> spheres(obstacle.indices.size() / 3);
    for (uint32_t i = 0; i < spheres.size(); ++i) spheres[i] = SphereAround(TriangleOf(obstacle, i), i);
    entry.triangles.emplace().Build(spheres);
  }
  std::optional<double> nearest;
  const auto visit = [&](uint32_t number) {
    const std::optional<double> distance = CastAtTriangle(local, TriangleOf(obstacle, number));
    if (distance && (!nearest || *distance < *nearest)) nearest = distance;
    return nearest.value_or(local.length);
  };
  entry.triangles->Visit(local, [](uint32_t /*item*/) {}, visit);
  return nearest;
}

std::optional<Blockage> ObstacleIndex::FindBetween(const glm::dvec3& from, const glm::dvec3& to) const {
  const double length = glm::distance(from, to);
  if (obstacles_.all().empty() || !(length > 2 * kClearance)) return std::nullopt;
  if (version_ != obstacles_.version()) Rebuild();
  const glm::dvec3 direction = (to - from) / length;
  Beam beam{from + direction * kClearance, direction, length - 2 * kClearance, 0};

  // One search of a tree cannot run inside another, so the candidates are listed first.
  std::vector<uint32_t> candidates;
  const auto list = [&](uint32_t item) {
    candidates.push_back(item);
    return beam.length;
  };
  tree_.Visit(beam, [](uint32_t /*item*/) {}, list);
  std::optional<Blockage> first;
  for (const uint32_t item : candidates) {
    const auto [obstacle, entry] = items_[item];
    if (const std::optional<double> distance = Cast(*obstacle, *entry, beam)) {
      beam.length = *distance;
      first = {obstacle, beam.At(*distance)};
    }
  }
  return first;
}

}  // namespace posecast::world_internal
