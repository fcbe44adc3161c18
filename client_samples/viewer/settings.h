// The viewer's settings.
#pragma once

#include <algorithm>
#include <array>

#include <glm/glm.hpp>

namespace viewer {

// What the user has chosen, by flags or in the panel.
struct Settings {
  bool meshes = true;
  bool skeletons = false;
  bool hitboxes = false;
  bool tiers = false;  // Whether to colour each character by its tier of detail.
  bool events = false;

  int visible = 200;           // How many characters to show: those nearest to the camera's centre.
  int kilobytes_a_second = 0;  // The stream's budget, or 0 for no limit.
};

// Returns a tier's colour, from green for the finest through red to purple.
inline glm::vec3 ColourOfTier(uint32_t tier) {
  static const std::array<glm::vec3, 5> colours = {
      {{0.2f, 0.8f, 0.3f}, {0.95f, 0.85f, 0.2f}, {0.95f, 0.5f, 0.15f}, {0.9f, 0.2f, 0.2f}, {0.6f, 0.3f, 0.9f}}};
  return colours[std::min<size_t>(tier, colours.size() - 1)];
}

}  // namespace viewer
