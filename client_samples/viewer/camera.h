#pragma once

#include <glm/glm.hpp>

#include "posecast/pose/transform.h"

namespace viewer {

// Orbits a point. Everything is drawn relative to that, so floats are exact however far from the origin it is.
struct Camera {
  // By a drag, in window heights.
  void Orbit(const glm::vec2& drag);
  void Pan(const glm::vec2& drag);
  void Zoom(float notches);

  glm::vec3 eye() const;
  glm::mat4 ViewProjection(float aspect) const;
  glm::mat4 TransformOf(const posecast::Placement& placement) const {
    return ToMatrix(posecast::Placement{placement.position - centre, placement.rotation});
  }

  glm::dvec3 centre{0.0};  // On the ground.
  float height = 1;        // Of what it looks at, above that.
  float distance = 10;
  float yaw = 0.5f;  // Radians.
  float pitch = 0.3f;
};

}  // namespace viewer
