#include "viewer/panel.h"

#include <imgui.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace viewer {
namespace {

constexpr double kSampleSeconds = 0.1;  // The time between two points of a plot.
constexpr size_t kSamples = 100;        // How many points a plot keeps.
constexpr float kWidth = 230;           // The width of the plots and sliders, in pixels.

// Appends `sample`, and drops the oldest sample if the plot is full.
void Append(float sample, std::vector<float>& samples) {
  if (samples.size() == kSamples) samples.erase(samples.begin());
  samples.push_back(sample);
}

// Draws a plot, under a line of text with the mean of its last few samples.
void Plot(const char* name, const char* unit, const std::vector<float>& samples) {
  if (samples.empty()) return;
  const auto recent = std::min<ptrdiff_t>(std::ssize(samples), 10);
  ImGui::Text("%s: %.0f %s", name, std::reduce(samples.end() - recent, samples.end()) / static_cast<float>(recent),
              unit);
  const auto [least, most] = std::ranges::minmax(samples);
  ImGui::PushID(name);
  ImGui::PlotLines("", samples.data(), static_cast<int>(samples.size()), 0, nullptr, std::min(least, 0.0f),
                   1.2f * most + 1, {kWidth, 36});
  ImGui::PopID();
}

// Draws a line with the number of characters in each tier, in that tier's colour.
void DrawTierCounts(const posecast::Scene& scene) {
  std::map<uint32_t, int> counts;
  for (const posecast::Character& character : scene.characters()) ++counts[character.tier()];
  ImGui::TextUnformatted("By tier:");
  for (const auto& [tier, count] : counts) {
    const glm::vec3 colour = ColourOfTier(tier);
    ImGui::SameLine();
    ImGui::TextColored({colour.x, colour.y, colour.z, 1}, "%d", count);
  }
}

}  // namespace

void Panel::Sample(const posecast::StreamStatistics& statistics, double seconds) {
  seconds_ += seconds;
  if (seconds_ < kSampleSeconds) return;
  const uint64_t before = std::exchange(bytes_, statistics.bytes);
  // The first interval is left out, since it would count all the bytes that came before the first frame was drawn.
  if (before != 0)
    Append(static_cast<float>(static_cast<double>(bytes_ - before) / 1000 / seconds_), kilobytes_a_second_);
  Append(static_cast<float>(1000 * statistics.playback.buffered_seconds), buffered_milliseconds_);
  seconds_ = 0;
}

void Panel::Draw(const posecast::Stream& stream, const posecast::Scene& scene, double seconds, Settings& settings) {
  const posecast::StreamStatistics statistics = stream.statistics();
  Sample(statistics, seconds);

  ImGui::SetNextWindowPos({12, 12}, ImGuiCond_Once);
  ImGui::Begin("Posecast", nullptr, ImGuiWindowFlags_AlwaysAutoResize);
  ImGui::Text("%zu characters, tick %.1f", scene.characters().size(), scene.moment().tick());
  DrawTierCounts(scene);
  if (!statistics.is_connected) ImGui::TextColored({1, 0.4f, 0.3f, 1}, "Reconnecting...");
  Plot("Bandwidth", "KB/s", kilobytes_a_second_);
  Plot("Buffered", "ms", buffered_milliseconds_);
  if (statistics.delivery == posecast::Delivery::kDatagrams) ImGui::TextUnformatted("Over UDP");
  ImGui::Text("Jitter %.0f ms, %.0f frames dropped", 1000 * statistics.playback.jitter_seconds,
              static_cast<double>(statistics.dropped_frames));

  ImGui::Separator();
  ImGui::Checkbox("Meshes", &settings.meshes);
  ImGui::SameLine(kWidth / 2);
  ImGui::Checkbox("Skeletons", &settings.skeletons);
  ImGui::Checkbox("Tiers", &settings.tiers);
  ImGui::SameLine(kWidth / 2);
  ImGui::Checkbox("Events", &settings.events);
  ImGui::Checkbox("Hitboxes", &settings.hitboxes);
  ImGui::PushItemWidth(kWidth);
  constexpr ImGuiSliderFlags kFlags = ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp;
  ImGui::SliderInt("##most", &settings.visible, 1, 5000, "The nearest %d", kFlags);
  ImGui::SliderInt("##budget", &settings.kilobytes_a_second, 0, 5000,
                   settings.kilobytes_a_second == 0 ? "No budget" : "Budget: %d KB/s", kFlags);
  ImGui::TextDisabled("Drag: orbit. Right drag: move.\nWheel: zoom.");
  ImGui::End();
}

}  // namespace viewer
