#include "posecast/graph/nodes/blend/triangulation.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <utility>

#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#include "posecast/base/assert.h"

namespace posecast::graph {
namespace {

// A weight below this is a rounding error, and must not make an input deliver its events.
constexpr double kNoWeight = 1e-9;

// Returns the 2D cross product, which is twice the signed area of the triangle that `a` and `b` span.
double Cross(const glm::dvec2& a, const glm::dvec2& b) { return a.x * b.y - a.y * b.x; }

}  // namespace

Triangulation::Triangulation(std::vector<glm::dvec2> points) : points_(std::move(points)) {
  POSECAST_ASSERT(!points_.empty());
  FindTriangles();
  FindHull();
}

// When the points are lifted onto a paraboloid, the Delaunay triangles are those with no point below their plane. Each
// point is lifted a little further, by an amount of its own, so that four on a circle get one diagonal and not both.
void Triangulation::FindTriangles() {
  double size = 0;
  for (const glm::dvec2& point : points_) size = std::max(size, glm::distance(point, points_[0]));
  std::vector<glm::dvec3> lifted;
  for (const glm::dvec2& point : points_) {
    const glm::dvec2 unit = size > 0 ? (point - points_[0]) / size : glm::dvec2(0.0);
    const auto index = static_cast<double>(lifted.size() + 1);
    lifted.emplace_back(unit,
                        glm::dot(unit, unit) + 1e-10 * std::fmod(index * index * index * 0.6180339887498949, 1.0));
  }

  const auto count = static_cast<uint32_t>(points_.size());
  for (uint32_t a = 0; a < count; ++a) {
    for (uint32_t b = a + 1; b < count; ++b) {
      for (uint32_t c = b + 1; c < count; ++c) {
        const glm::dvec3 normal = glm::cross(lifted[b] - lifted[a], lifted[c] - lifted[a]);
        if (std::abs(normal.z) < 1e-12) continue;
        bool is_empty = true;
        for (uint32_t other = 0; other < count && is_empty; ++other) {
          is_empty = other == b || other == c || glm::dot(lifted[other] - lifted[a], normal) * normal.z >= 0;
        }
        if (is_empty) triangles_.push_back({a, b, c});
      }
    }
  }
}

void Triangulation::FindHull() {
  std::map<std::array<uint32_t, 2>, int> uses;
  for (const auto& [a, b, c] : triangles_) {
    for (const std::array<uint32_t, 2>& edge : {std::array{a, b}, std::array{b, c}, std::array{a, c}}) ++uses[edge];
  }
  for (const auto& [edge, count] : uses) {
    if (count == 1) hull_.push_back(edge);
  }
  if (!triangles_.empty()) return;

  std::vector<uint32_t> order(points_.size());
  std::iota(order.begin(), order.end(), 0);
  const glm::dvec2 along = points_.back() - points_.front();
  std::ranges::stable_sort(order, {}, [&](uint32_t point) { return glm::dot(points_[point], along); });
  for (size_t i = 1; i < order.size(); ++i) hull_.push_back({order[i - 1], order[i]});
}

std::array<Triangulation::Corner, 3> Triangulation::Weigh(const glm::dvec2& at) const {
  const auto clean = [](double weight) { return weight < kNoWeight ? 0 : weight; };
  for (const auto& [a, b, c] : triangles_) {
    const glm::dvec2 to_b = points_[b] - points_[a];
    const glm::dvec2 to_c = points_[c] - points_[a];
    const glm::dvec2 to_at = at - points_[a];
    const double area = Cross(to_b, to_c);
    const double of_b = Cross(to_at, to_c) / area;
    const double of_c = Cross(to_b, to_at) / area;
    if (std::min({of_b, of_c, 1 - of_b - of_c}) > -kNoWeight) {
      return {{{a, clean(1 - of_b - of_c)}, {b, clean(of_b)}, {c, clean(of_c)}}};
    }
  }

  std::array<Corner, 3> nearest = {{{0, 1}}};
  double least = std::numeric_limits<double>::infinity();
  for (const auto& [a, b] : hull_) {
    const glm::dvec2 edge = points_[b] - points_[a];
    const double share = std::clamp(glm::dot(at - points_[a], edge) / glm::dot(edge, edge), 0.0, 1.0);
    const glm::dvec2 gap = points_[a] + edge * share - at;
    if (!(glm::dot(gap, gap) < least)) continue;
    least = glm::dot(gap, gap);
    nearest = {{{a, clean(1 - share)}, {b, clean(share)}}};
  }
  return nearest;
}

}  // namespace posecast::graph
