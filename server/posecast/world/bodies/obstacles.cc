#include "posecast/world/bodies/obstacles.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/graph/instance/resolved_command.h"
#include "posecast/messages/converters.h"
#include "posecast/v1/saved.pb.h"
#include "posecast/world/log/world_log.h"
#include "posecast/world/physics.h"

namespace posecast::world_internal {
namespace {

constexpr size_t kMaxObstacles = 100'000;    // In one world.
constexpr size_t kMaxTriangles = 1'000'000;  // In one obstacle.
constexpr double kLargestObstacle = 1e5;     // Metres.

}  // namespace

absl::StatusOr<std::shared_ptr<const Obstacle>> CheckObstacle(Obstacle obstacle) {
  const auto invalid = [&](std::string_view why) {
    return absl::InvalidArgumentError(fmt::format("obstacle {} {}", Quoted(obstacle.name), why));
  };
  POSECAST_ASSIGN(obstacle.placement, graph::Resolve(obstacle.placement));
  const auto& [name, placement, half, radius, vertices, indices] = obstacle;
  const double size = glm::length(half) + radius;
  if (!(std::min({half.x, half.y, half.z, radius}) >= 0 && size <= kLargestObstacle) ||
      !std::ranges::all_of(vertices, [](const glm::vec3& vertex) { return glm::length(vertex) <= kLargestObstacle; }))
    return invalid("must have sizes and vertices that are numbers, from 0 to 100 km");
  if ((size > 0) == !indices.empty()) return invalid("needs either a size or triangles");
  if (indices.size() % 3 != 0 || indices.size() > 3 * kMaxTriangles ||
      (!indices.empty() && std::ranges::max(indices) >= vertices.size()))
    return invalid(
        fmt::format("must have three indices of its vertices for each of up to {} triangles", kMaxTriangles));
  return std::make_shared<const Obstacle>(std::move(obstacle));
}

Obstacles::Obstacles(std::optional<double> ground, Physics* physics, WorldLog& log) : physics_(physics), log_(log) {
  if (physics_ != nullptr) physics_->SetGround(ground);
}

absl::Status Obstacles::Change(std::span<const Obstacle> set, std::span<const std::string> remove) {
  ObstacleMap checked;
  for (const Obstacle& obstacle : set) {
    POSECAST_ASSIGN(checked[obstacle.name], CheckObstacle(obstacle));
  }
  for (const std::string& name : remove) {
    if (!obstacles_.contains(name)) return absl::NotFoundError(fmt::format("there is no obstacle {}", Quoted(name)));
  }
  const std::set<std::string> removed(remove.begin(), remove.end());
  const auto added = std::ranges::count_if(
      checked, [&](const auto& entry) { return !obstacles_.contains(entry.first) || removed.contains(entry.first); });
  if (obstacles_.size() - removed.size() + added > kMaxObstacles)
    return absl::ResourceExhaustedError(fmt::format("a world has at most {} obstacles", kMaxObstacles));

  for (const std::string& name : remove) {
    if (obstacles_.erase(name) > 0 && physics_ != nullptr) physics_->RemoveObstacle(name);
  }
  for (const auto& [name, obstacle] : checked) {
    obstacles_[name] = obstacle;
    if (physics_ != nullptr) physics_->SetObstacle(*obstacle);
  }
  ++version_;
  log_.Add([&](v1::LogEntry& entry) {
    wire::WriteAll(set, *entry.mutable_obstacles()->mutable_set());
    entry.mutable_obstacles()->mutable_remove()->Add(remove.begin(), remove.end());
  });
  return absl::OkStatus();
}

void Obstacles::Restore(const ObstacleMap& saved) {
  if (saved == obstacles_) return;
  ++version_;
  if (physics_ != nullptr) {
    for (const auto& [name, obstacle] : obstacles_) {
      if (!saved.contains(name)) physics_->RemoveObstacle(name);
    }
    for (const auto& [name, obstacle] : saved) {
      if (obstacles_[name] != obstacle) physics_->SetObstacle(*obstacle);
    }
  }
  obstacles_ = saved;
}

}  // namespace posecast::world_internal
