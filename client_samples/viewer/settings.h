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
  bool tiers = false;
  bool events = false;

  int most = 200;              // Characters: those nearest to the camera's centre.
  int kilobytes_a_second = 0;  // 0 is no limit.
};

inline glm::vec3 ColourOfTier(uint32_t tier) {
  static const std::array<glm::vec3, 5> colours = {
      {{0.2f, 0.8f, 0.3f}, {0.95f, 0.85f, 0.2f}, {0.95f, 0.5f, 0.15f}, {0.9f, 0.2f, 0.2f}, {0.6f, 0.3f, 0.9f}}};
  return colours[std::min<size_t>(tier, colours.size() - 1)];
}

}  // namespace viewer
