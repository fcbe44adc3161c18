#pragma once

#include <string>
#include <vector>

#include "posecast/pose/transform.h"

namespace posecast {

// Something that ragdolls collide with: a box with rounded edges, which without half extents is a sphere; or with
// triangles, a mesh.
struct Obstacle {
  std::string name;
  Placement placement;
  glm::dvec3 half_extents{0.0};
  double radius = 0;
  std::vector<glm::vec3> vertices;
  std::vector<uint32_t> indices;  // Three for each triangle.
};

}  // namespace posecast
