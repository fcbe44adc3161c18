// The scenery that stops ragdolls and hits.
#pragma once

#include <string>
#include <vector>

#include "posecast/pose/transform.h"

namespace posecast {

// A static shape that stops ragdolls and hits: a box whose edges are rounded by `radius`. With zero `half_extents` it
// is a sphere, and with `vertices` and `indices` it is a triangle mesh instead.
struct Obstacle {
  std::string name;
  Placement placement;
  glm::dvec3 half_extents{0.0};
  double radius = 0;
  std::vector<glm::vec3> vertices;
  std::vector<uint32_t> indices;  // Each triangle has three indices of vertices.
};

}  // namespace posecast
