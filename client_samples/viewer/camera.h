// The viewer's orbiting camera.
#pragma once

#include <glm/glm.hpp>

#include "posecast/pose/transform.h"

namespace viewer {

// A camera that orbits a point on the ground. Everything is drawn relative to that point, so floats stay precise
// however far it is from the origin.
struct Camera {
  // `drag` is the mouse's movement, as a fraction of the window's height. `notches` is how far its wheel has turned.
  void Orbit(const glm::vec2& drag);
  void Pan(const glm::vec2& drag);
  void Zoom(float notches);

  // Returns the camera's position, relative to `centre`.
  glm::vec3 eye() const;
  glm::mat4 ViewProjection(float aspect) const;
  // Returns a character's model matrix, relative to `centre`.
  glm::mat4 TransformOf(const posecast::Placement& placement) const {
    return ToMatrix(posecast::Placement{placement.position - centre, placement.rotation});
  }

  glm::dvec3 centre{0.0};  // The point on the ground that the camera orbits, in world space.
  float height = 1;        // How far above `centre` the camera looks, in metres.
  float distance = 10;     // How far the camera is from what it looks at.
  float yaw = 0.5f;        // In radians, as is the pitch.
  float pitch = 0.3f;
};

}  // namespace viewer
