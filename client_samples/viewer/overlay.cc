#include "viewer/overlay.h"

#include <imgui.h>

#include <algorithm>

#include "viewer/canvas.h"

namespace viewer {
namespace {

// How long an event's name stays on the screen.
constexpr double kFlashSeconds = 0.4;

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
