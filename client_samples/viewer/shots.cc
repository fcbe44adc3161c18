#include "viewer/shots.h"

#include <imgui.h>

#include <algorithm>
#include <cinttypes>
#include <ranges>
#include <tuple>

#include "viewer/canvas.h"

namespace viewer {
namespace {

using Reason = posecast::HitExplanation::Reason;

constexpr double kTicksShown = 30;  // A shot fades out over this many ticks.
constexpr int kShotsListed = 8;
constexpr float kListWidth = 420;

// Returns green for a hit, orange for a miss, and blue for a hit that a filter or an obstacle prevented.
ImVec4 ColourOf(const posecast::Shot& shot, float opacity) {
  const Reason reason = shot.explanation.reason;
  if (reason == Reason::kHit) return {0.1f, 0.85f, 0.25f, opacity};
  if (reason == Reason::kMissed || reason == Reason::kNobody) return {1, 0.55f, 0.1f, opacity};
  return {0.25f, 0.55f, 1, opacity};
}

void DrawObstacle(const Canvas& canvas, const posecast::Obstacle& obstacle) {
  constexpr ImU32 kColour = IM_COL32(40, 40, 60, 220);
  const posecast::Placement& at = obstacle.placement;
  if (obstacle.indices.empty()) {
    canvas.DrawRoundedBox(canvas.camera().TransformOf(at), obstacle.half_extents, static_cast<float>(obstacle.radius),
                          kColour);
  }
  const auto corner = [&](size_t i) {
    return at.position + at.rotation * glm::dvec3(obstacle.vertices[obstacle.indices[i]]);
  };
  for (size_t i = 0; i < obstacle.indices.size(); ++i)
    canvas.DrawLine(corner(i), corner(i % 3 == 2 ? i - 2 : i + 1), kColour);
}

// Draws a ray as far as it got.
void DrawShape(const Canvas& canvas, const posecast::Shot& shot, const posecast::Ray& ray, ImU32 colour) {
  glm::dvec3 end = ray.origin + glm::normalize(ray.direction) * ray.length;
  if (!shot.hits.empty() && !ray.pierces) end = shot.hits.front().point;
  if (shot.explanation.reason == Reason::kObstacle) end = shot.explanation.point;
  canvas.DrawLine(ray.origin, end, colour, 2);
}

void DrawShape(const Canvas& canvas, const posecast::Shot& /*shot*/, const posecast::Overlap& overlap, ImU32 colour) {
  const glm::dvec3 end = overlap.end.value_or(overlap.centre);
  canvas.DrawLine(overlap.centre, end, colour, 2);
  for (const glm::dvec3& centre : {overlap.centre, end})
    canvas.DrawRoundedBox(canvas.camera().TransformOf({centre}), {}, static_cast<float>(overlap.radius), colour);
}

// Draws a shot's shape or its blade's sweep. With `in_full`, it also draws the hitboxes that the shot was tested
// against, and the gap by which it missed.
void DrawShot(const Canvas& canvas, const posecast::Shot& shot, ImU32 colour, bool in_full) {
  if (shot.query) std::visit([&](const auto& shape) { DrawShape(canvas, shot, shape, colour); }, shot.query->shape);
  for (size_t i = 0; i + 1 < shot.blade.size(); i += 2) {
    canvas.DrawLine(shot.blade[i], shot.blade[i + 1], colour);
    if (i > 0) canvas.DrawLine(shot.blade[i - 1], shot.blade[i + 1], colour, 2);
  }
  for (const posecast::Hit& hit : shot.hits) canvas.DrawDot(hit.point, colour);
  if (!in_full) return;
  for (const posecast::RewoundHitbox& hitbox : shot.hitboxes) {
    canvas.DrawRoundedBox(canvas.camera().TransformOf(hitbox.placement), hitbox.half_extents,
                          static_cast<float>(hitbox.radius), colour);
  }
  const posecast::HitExplanation& why = shot.explanation;
  if (why.reason == Reason::kObstacle) canvas.DrawDot(why.point, colour);
  if (why.reason == Reason::kMissed && why.hit)
    canvas.DrawLine(why.point, why.hit->point, IM_COL32(255, 30, 30, 255), 3);
}

// A swing has a shot for each of its ticks. Returns whether this one is worth explaining: it struck, or it is the one
// that came nearest in a swing that struck nobody. Every query is worth it.
bool IsWorthExplaining(const posecast::Shot& shot, std::span<const posecast::Shot> shots) {
  if (shot.query || !shot.hits.empty()) return true;
  const auto rank = [](const posecast::Shot& each) {
    return std::tuple(each.hits.empty(), each.explanation.reason == Reason::kNobody, each.explanation.gap, each.tick);
  };
  for (const int way : {-1, 1}) {
    for (uint64_t tick = shot.tick + way;; tick += way) {
      const auto other = std::ranges::find_if(shots, [&](const posecast::Shot& each) {
        return !each.query && each.tick == tick && each.attacker == shot.attacker && each.weapon == shot.weapon;
      });
      if (other == shots.end()) break;
      if (rank(*other) < rank(shot)) return false;
    }
  }
  return true;
}

void DrawReplayControls(Inspector& inspector, const posecast::ReplayState& replay) {
  if (ImGui::Button(replay.is_paused ? "Play " : "Pause") || ImGui::IsKeyPressed(ImGuiKey_Space, false))
    inspector.Send({.pause = !replay.is_paused});
  ImGui::SameLine();
  if (ImGui::ArrowButton("Back", ImGuiDir_Left) || ImGui::IsKeyPressed(ImGuiKey_LeftArrow))
    inspector.Send({.step = -1});
  ImGui::SameLine();
  if (ImGui::ArrowButton("On", ImGuiDir_Right) || ImGui::IsKeyPressed(ImGuiKey_RightArrow)) inspector.Send({.step = 1});
  ImGui::SameLine();
  ImGui::SetNextItemWidth(-1);
  uint64_t tick = replay.tick;
  if (ImGui::SliderScalar("##tick", ImGuiDataType_U64, &tick, &replay.first_tick, &replay.last_tick, "Tick %" PRIu64,
                          ImGuiSliderFlags_AlwaysClamp))
    inspector.Send({.pause = true, .seek = tick});
}

}  // namespace

void DrawShots(Inspector& inspector, double tick, const Camera& camera) {
  Inspection seen = inspector.Read();
  if (seen.replay && seen.replay->is_paused) tick = static_cast<double>(seen.replay->tick);
  std::vector<posecast::Shot>& shots = seen.recent.shots;
  std::erase_if(shots, [&](const posecast::Shot& shot) { return static_cast<double>(shot.tick) > tick + 0.5; });

  ImGui::SetNextWindowPos({ImGui::GetIO().DisplaySize.x - 12, 12}, ImGuiCond_Once, {1, 0});
  ImGui::SetNextWindowSize({kListWidth, 0});
  ImGui::Begin("Shots");
  if (seen.replay) DrawReplayControls(inspector, *seen.replay);
  if (!seen.error.empty()) ImGui::TextWrapped("Shots cannot be listed: %s", seen.error.c_str());

  const Canvas canvas(camera);
  for (const posecast::Obstacle& obstacle : seen.recent.obstacles) DrawObstacle(canvas, obstacle);
  // Only the newest shot is drawn in full, since the hitboxes of several would hide each other.
  int listed = 0;
  for (const posecast::Shot& shot : std::views::reverse(shots)) {
    const double age = (tick - static_cast<double>(shot.tick)) / kTicksShown;
    if (age >= 1 && listed >= kShotsListed) break;
    const bool is_explained = IsWorthExplaining(shot, shots);
    if (age < 1)
      DrawShot(canvas, shot, ImColor(ColourOf(shot, static_cast<float>(1 - age * age))), is_explained && listed == 0);
    if (!is_explained || ++listed > kShotsListed) continue;
    ImGui::PushStyleColor(ImGuiCol_Text, ColourOf(shot, 1));
    ImGui::TextWrapped("%" PRIu64 ": %s", shot.tick, shot.explanation.text.c_str());
    ImGui::PopStyleColor();
  }
  ImGui::End();
}

}  // namespace viewer
