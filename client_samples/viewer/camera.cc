#include "viewer/camera.h"

#include <algorithm>
#include <cmath>

#include <glm/gtc/matrix_transform.hpp>

namespace viewer {

void Camera::Orbit(const glm::vec2& drag) {
  yaw -= 3 * drag.x;
  pitch = std::clamp(pitch + 3 * drag.y, 0.0f, 1.5f);
}

void Camera::Pan(const glm::vec2& drag) {
  const glm::vec3 right(std::cos(yaw), 0, -std::sin(yaw));
  const glm::vec3 back(std::sin(yaw), 0, std::cos(yaw));
  centre -= distance * (drag.x * right + drag.y * back);
}

void Camera::Zoom(float notches) { distance = std::clamp(distance * std::pow(0.88f, notches), height, 200 * height); }

glm::vec3 Camera::eye() const {
  const glm::vec3 away(std::sin(yaw) * std::cos(pitch), std::sin(pitch), std::cos(yaw) * std::cos(pitch));
  return glm::vec3(0, height, 0) + distance * away;
}

glm::mat4 Camera::ViewProjection(float aspect) const {
  return glm::perspective(glm::radians(40.0f), aspect, distance / 30, distance * 200) *
         glm::lookAt(eye(), glm::vec3(0, height, 0), glm::vec3(0, 1, 0));
}

}  // namespace viewer
