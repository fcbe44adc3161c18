#include "viewer/overlay.h"

#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

namespace viewer {
namespace {

// How long an event's name stays on the screen.
constexpr double kFlashSeconds = 0.4;

// Draws lines and text for one frame with ImGui, at 3D points that are relative to the camera's centre.
class Canvas {
 public:
  explicit Canvas(const Camera& camera)
      : camera_(camera),
        size_(ImGui::GetIO().DisplaySize),
        view_projection_(camera.ViewProjection(size_.x / std::max(size_.y, 1.0f))) {}

  void DrawSkeleton(const posecast::Character& character, ImU32 colour) const {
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

  // Draws the character's hitboxes as wireframes. For each of its three axes, a hitbox gets an outline at both ends, or
  // a single one through the middle if its half extent along that axis is 0.
  void DrawHitboxes(const posecast::Character& character, ImU32 colour) const {
    constexpr int kArcPoints = 5;
    const glm::mat4 transform = camera_.TransformOf(character.placement());
    for (const posecast::Hitbox& hitbox : character.rig().hitboxes) {
      const glm::mat4 matrix = transform * character.joint_matrices()[hitbox.joint] * ToMatrix(hitbox.offset);
      for (int outline = 0; outline < 6; ++outline) {
        const int axis = outline / 2;
        if (outline % 2 == 1 && hitbox.half_extents[axis] == 0) continue;
        for (int i = 0; i < 4 * kArcPoints; ++i) {
          const int corner = i / kArcPoints;
          const float angle = glm::half_pi<float>() *
                              (static_cast<float>(corner) + static_cast<float>(i % kArcPoints) / (kArcPoints - 1));
          glm::vec3 side;
          glm::vec3 round(0.0f);
          side[axis] = outline % 2 == 0 ? 1 : -1;
          side[(axis + 1) % 3] = corner == 0 || corner == 3 ? 1 : -1;
          side[(axis + 2) % 3] = corner < 2 ? 1 : -1;
          round[(axis + 1) % 3] = std::cos(angle);
          round[(axis + 2) % 3] = std::sin(angle);
          if (const std::optional<ImVec2> point =
                  Project(matrix * glm::vec4(side * hitbox.half_extents + hitbox.radius * round, 1)))
            list_.PathLineTo(*point);
        }
        list_.PathStroke(colour, ImDrawFlags_Closed);
      }
    }
  }

  // Draws a label over the character, above its earlier labels. Draws nothing if the character is so far away that the
  // label could be mistaken for another's.
  void DrawLabel(const posecast::Character& character, const std::string& text, const ImVec4& colour) {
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

 private:
  // Returns the point's position in pixels, or nothing if it is behind the camera or well off the screen.
  std::optional<ImVec2> Project(const glm::vec4& point) const {
    const glm::vec4 clip = view_projection_ * point;
    if (!(clip.z > -clip.w && std::max(std::abs(clip.x), std::abs(clip.y)) < 1.2f * clip.w)) return std::nullopt;
    return ImVec2((1 + clip.x / clip.w) / 2 * size_.x, (1 - clip.y / clip.w) / 2 * size_.y);
  }

  const Camera& camera_;
  ImVec2 size_;
  glm::mat4 view_projection_;
  ImDrawList& list_ = *ImGui::GetBackgroundDrawList();
  std::map<posecast::CharacterId, int> labels_;  // How many labels each character has so far.
};

}  // namespace

void Overlay::RecordEvents(const posecast::Scene& scene, double seconds) {
  now_ += seconds;
  std::erase_if(flashes_, [&](const auto& flash) { return now_ - flash.second > kFlashSeconds; });
  for (const posecast::Event& event : scene.events()) {
    if (event.phase == posecast::EventPhase::kPoint) flashes_[{event.character, event.name}] = now_;
  }
}

void Overlay::Draw(const posecast::Scene& scene, MeshCache& meshes, const Camera& camera,
                   const Settings& settings) const {
  Canvas canvas(camera);
  for (const posecast::Character& character : scene.characters()) {
    const Model* model = meshes.Find(character);
    const glm::vec3 colour = settings.tiers ? ColourOfTier(character.tier()) : glm::vec3(0.1f, 1, 1);
    if (settings.skeletons || model == nullptr || model->empty())
      canvas.DrawSkeleton(character, ImColor(colour.x, colour.y, colour.z));
    if (settings.hitboxes) canvas.DrawHitboxes(character, IM_COL32(230, 30, 60, 200));
    if (const auto& clip = character.clip()) canvas.DrawLabel(character, clip->clip, {1, 1, 1, 1});
  }
  if (!settings.events) return;
  for (const posecast::Window& window : scene.windows()) {
    if (const posecast::Character* character = scene.Find(window.begin.character))
      canvas.DrawLabel(*character, '[' + window.begin.name + ']', {0.5f, 0.9f, 1, 1});
  }
  for (const auto& [flash, fired] : flashes_) {
    const auto& [id, name] = flash;
    const auto opacity = static_cast<float>(std::min(3 * (1 - (now_ - fired) / kFlashSeconds), 1.0));
    if (const posecast::Character* character = scene.Find(id))
      canvas.DrawLabel(*character, name, {1, 0.9f, 0.4f, opacity});
  }
}

}  // namespace viewer
