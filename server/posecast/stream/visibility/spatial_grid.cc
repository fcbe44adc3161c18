#include "posecast/stream/visibility/spatial_grid.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace posecast {
namespace {

constexpr double kCellMetres = 8;

// Returns the grid cell of a position. Cells are shifted to be positive, so that truncating rounds down, which is far
// quicker than floor.
glm::ivec2 CellAt(const glm::dvec3& position) {
  constexpr double kFurthest = 1e9;
  return glm::clamp(glm::dvec2(position.x, position.z) / kCellMetres + kFurthest, 0.0, 2 * kFurthest);
}

}  // namespace

size_t SpatialGrid::BucketOf(const glm::ivec2& cell) const {
  const uint64_t hash =
      (static_cast<uint64_t>(cell.x) * 0x9e3779b97f4a7c15 + static_cast<uint64_t>(cell.y)) * 0xbf58476d1ce4e5b9;
  return (hash >> 32) & (starts_.size() - 2);
}

void SpatialGrid::Rebuild() {
  const size_t count = world_.characters().size();
  starts_.assign(std::bit_ceil(count) + 1, 0);
  for (size_t index = 0; index < count; ++index) ++starts_[BucketOf(CellAt(world_.position_at(index)))];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  entries_.resize(count);
  for (size_t index = 0; index < count; ++index) {
    const glm::dvec3& position = world_.position_at(index);
    entries_[--starts_[BucketOf(CellAt(position))]] = {position, CellAt(position), static_cast<uint32_t>(index)};
  }
  tick_ = world_.tick();
}

void SpatialGrid::VisitWithin(double radius, const glm::dvec3& centre,
                              absl::FunctionRef<void(size_t index, double distance)> visit) {
  if (tick_ != world_.tick()) Rebuild();
  const auto visit_if_near = [&](const Entry& entry) {
    const glm::dvec3 way = entry.position - centre;
    if (const double square = glm::dot(way, way); square <= radius * radius) visit(entry.index, std::sqrt(square));
  };
  const glm::ivec2 first = CellAt(centre - radius);
  const glm::ivec2 last = CellAt(centre + radius);
  if ((last.x - first.x + 1.0) * (last.y - first.y + 1.0) > static_cast<double>(entries_.size())) {
    std::ranges::for_each(entries_, visit_if_near);
    return;
  }
  for (glm::ivec2 cell = first; cell.x <= last.x; ++cell.x) {
    for (cell.y = first.y; cell.y <= last.y; ++cell.y) {
      const size_t bucket = BucketOf(cell);
      for (uint32_t i = starts_[bucket]; i < starts_[bucket + 1]; ++i) {
        if (entries_[i].cell == cell) visit_if_near(entries_[i]);
      }
    }
  }
}

}  // namespace posecast
