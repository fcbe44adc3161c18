#include "viewer/canvas.h"

#include <algorithm>
#include <cmath>

namespace viewer {

Canvas::Canvas(const Camera& camera)
    : camera_(camera),
      size_(ImGui::GetIO().DisplaySize),
      view_projection_(camera.ViewProjection(size_.x / std::max(size_.y, 1.0f))) {}

void Canvas::DrawSkeleton(const posecast::Character& character, ImU32 colour) const {
  const glm::mat4 transform = camera_.TransformOf(character.placement());
  const posecast::Skeleton& skeleton = character.rig().skeleton;
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const std::optional<ImVec2> end = Project(transform * character.joint_matrices()[joint][3]);
    if (!end || skeleton[joint].hidden) continue;
    list_.AddCircleFilled(*end, 1.5f, colour, 6);
    const int parent = skeleton[joint].parent;
    if (parent == posecast::kNoJoint || skeleton[parent].hidden) continue;
    if (const std::optional<ImVec2> start = Project(transform * character.joint_matrices()[parent][3]))
      list_.AddLine(*start, *end, colour);
  }
}

void Canvas::DrawHitboxes(const posecast::Character& character, ImU32 colour) const {
  const glm::mat4 transform = camera_.TransformOf(character.placement());
  for (const posecast::Hitbox& hitbox : character.rig().hitboxes) {
    DrawRoundedBox(transform * character.joint_matrices()[hitbox.joint] * ToMatrix(hitbox.offset), hitbox.half_extents,
                   hitbox.radius, colour);
  }
}

// For each of its three axes, the box gets an outline at both ends, or a single one through the middle if its half
// extent along that axis is 0.
void Canvas::DrawRoundedBox(const glm::mat4& matrix, const glm::vec3& half_extents, float radius, ImU32 colour) const {
  constexpr int kArcPoints = 5;
  for (int outline = 0; outline < 6; ++outline) {
    const int axis = outline / 2;
    if (outline % 2 == 1 && half_extents[axis] == 0) continue;
    for (int i = 0; i < 4 * kArcPoints; ++i) {
      const int corner = i / kArcPoints;
      const float angle =
          glm::half_pi<float>() * (static_cast<float>(corner) + static_cast<float>(i % kArcPoints) / (kArcPoints - 1));
      glm::vec3 side;
      glm::vec3 round(0.0f);
      side[axis] = outline % 2 == 0 ? 1 : -1;
      side[(axis + 1) % 3] = corner == 0 || corner == 3 ? 1 : -1;
      side[(axis + 2) % 3] = corner < 2 ? 1 : -1;
      round[(axis + 1) % 3] = std::cos(angle);
      round[(axis + 2) % 3] = std::sin(angle);
      if (const std::optional<ImVec2> point = Project(matrix * glm::vec4(side * half_extents + radius * round, 1)))
        list_.PathLineTo(*point);
    }
    list_.PathStroke(colour, ImDrawFlags_Closed);
  }
}

// A ray may end far off the screen or behind the camera, so the line is cut to the sides of the view and its near end.
void Canvas::DrawLine(const glm::dvec3& from, const glm::dvec3& to, ImU32 colour, float pixels) const {
  glm::vec4 start = view_projection_ * glm::vec4(from - camera_.centre, 1);
  glm::vec4 end = view_projection_ * glm::vec4(to - camera_.centre, 1);
  for (const glm::vec4 plane : {glm::vec4(0, 0, 1, 1), {1, 0, 0, 1}, {-1, 0, 0, 1}, {0, 1, 0, 1}, {0, -1, 0, 1}}) {
    const float start_inside = glm::dot(plane, start);
    const float end_inside = glm::dot(plane, end);
    if (start_inside < 0 && end_inside < 0) return;
    if (start_inside < 0 || end_inside < 0)
      (start_inside < 0 ? start : end) = glm::mix(start, end, start_inside / (start_inside - end_inside));
  }
  list_.AddLine(ToPixels(start), ToPixels(end), colour, pixels);
}

void Canvas::DrawDot(const glm::dvec3& point, ImU32 colour) const {
  if (const std::optional<ImVec2> at = Project(glm::vec4(point - camera_.centre, 1)))
    list_.AddCircleFilled(*at, 4, colour);
}

void Canvas::DrawLabel(const posecast::Character& character, const std::string& text, const ImVec4& colour) {
  const glm::vec4 top = camera_.TransformOf(character.placement())[3] + glm::vec4(0, 2 * camera_.height, 0, 0);
  const std::optional<ImVec2> at = Project(top);
  if (!at || glm::distance(glm::vec3(top), camera_.eye()) > 2.5f * camera_.distance) return;
  const ImVec2 extent = ImGui::CalcTextSize(text.c_str());
  const ImVec2 corner(std::floor(at->x - extent.x / 2),
                      std::floor(at->y - (extent.y + 2) * static_cast<float>(++labels_[character.id()])));
  list_.AddRectFilled({corner.x - 3, corner.y}, {corner.x + extent.x + 3, corner.y + extent.y + 1},
                      ImColor(0.0f, 0.0f, 0.0f, 0.6f * colour.w), 3);
  list_.AddText(corner, ImColor(colour), text.c_str());
}

std::optional<ImVec2> Canvas::Project(const glm::vec4& point) const {
  const glm::vec4 clip = view_projection_ * point;
  if (!(clip.z > -clip.w && std::max(std::abs(clip.x), std::abs(clip.y)) < 1.2f * clip.w)) return std::nullopt;
  return ToPixels(clip);
}

ImVec2 Canvas::ToPixels(const glm::vec4& clip) const {
  return {(1 + clip.x / clip.w) / 2 * size_.x, (1 - clip.y / clip.w) / 2 * size_.y};
}

}  // namespace viewer
