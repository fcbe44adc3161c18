// Draws lines and text over the rendered frame.
#pragma once

#include <imgui.h>

#include <map>
#include <optional>
#include <string>

#include "posecast/playback/scene.h"
#include "viewer/camera.h"

namespace viewer {

// Draws for one frame with ImGui. A matrix that it is given leads to a space whose origin is the camera's centre.
class Canvas {
 public:
  explicit Canvas(const Camera& camera);

  void DrawSkeleton(const posecast::Character& character, ImU32 colour) const;
  void DrawHitboxes(const posecast::Character& character, ImU32 colour) const;
  // Draws the wireframe of a box whose edges are rounded by `radius`.
  void DrawRoundedBox(const glm::mat4& matrix, const glm::vec3& half_extents, float radius, ImU32 colour) const;
  // These two take points in the world.
  void DrawLine(const glm::dvec3& from, const glm::dvec3& to, ImU32 colour, float pixels = 1) const;
  void DrawDot(const glm::dvec3& point, ImU32 colour) const;
  // Draws a label over the character, above its earlier labels. Draws nothing if the character is so far away that the
  // label could be mistaken for another's.
  void DrawLabel(const posecast::Character& character, const std::string& text, const ImVec4& colour);

  const Camera& camera() const { return camera_; }

 private:
  // Returns the point's position in pixels, or nothing if it is behind the camera or well off the screen.
  std::optional<ImVec2> Project(const glm::vec4& point) const;
  ImVec2 ToPixels(const glm::vec4& clip) const;

  const Camera& camera_;
  ImVec2 size_;
  glm::mat4 view_projection_;
  ImDrawList& list_ = *ImGui::GetBackgroundDrawList();
  std::map<posecast::CharacterId, int> labels_;  // How many labels each character has so far.
};

}  // namespace viewer
