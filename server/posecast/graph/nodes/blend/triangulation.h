// Finds the weights of a two-dimensional blend's points.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <glm/vec2.hpp>

namespace posecast::graph {

// The Delaunay triangulation of a blend space's few points. It tries every triple, so it is not for large sets.
class Triangulation {
 public:
  // A point's index, and its weight.
  struct Corner {
    uint32_t point = 0;
    double weight = 0;
  };

  Triangulation() = default;
  // There must be at least one point, and no two may be the same.
  explicit Triangulation(std::vector<glm::dvec2> points);

  // Returns the barycentric weights of `at`. Outside the triangles, they are those of the nearest point on the hull.
  std::array<Corner, 3> Weigh(const glm::dvec2& at) const;

  const std::vector<std::array<uint32_t, 3>>& triangles() const { return triangles_; }

 private:
  // Fills in `triangles_` from the points.
  void FindTriangles();
  // Fills in `hull_`. FindTriangles must have run.
  void FindHull();

  std::vector<glm::dvec2> points_;
  std::vector<std::array<uint32_t, 3>> triangles_;
  std::vector<std::array<uint32_t, 2>> hull_;  // The outer edges; or, if the points are in a line, its segments.
};

}  // namespace posecast::graph
