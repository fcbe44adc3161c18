#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <glm/vec2.hpp>

namespace posecast::graph {

// The Delaunay triangulation of a blend space's few points.
class Triangulation {
 public:
  struct Corner {
    uint32_t point = 0;
    double weight = 0;
  };

  Triangulation() = default;
  // At least one point, and no two the same.
  explicit Triangulation(std::vector<glm::dvec2> points);

  // Barycentric weights. Outside the triangles, they are those of the nearest point of the hull.
  std::array<Corner, 3> Weigh(const glm::dvec2& at) const;

  const std::vector<std::array<uint32_t, 3>>& triangles() const { return triangles_; }

 private:
  void FindTriangles();
  void FindHull();

  std::vector<glm::dvec2> points_;
  std::vector<std::array<uint32_t, 3>> triangles_;
  std::vector<std::array<uint32_t, 2>> hull_;  // If the points are in a line, its segments.
};

}  // namespace posecast::graph
