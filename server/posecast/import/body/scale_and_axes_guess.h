// Guesses a model's scale and axes from how its character stands and walks.
#pragma once

#include <map>
#include <string>

#include "posecast/rig/rig.h"

namespace posecast {

// The rig settings that would make a model life-sized, upright and facing +Z. An axis is empty if its default is right,
// or if the evidence is weak.
struct ScaleAndAxes {
  static ScaleAndAxes Guess(const Rig& rig);

  double metres = 0;  // The skeleton's size before scaling, as PoseError::extent gives it.
  double scale = 1;
  std::string up;  // An axis as a rig file writes it, such as "+z".
  std::string forward;
};

// A gait that heads at least this many degrees from +Z is not a diagonal gait, but was made facing another way.
inline constexpr double kMinStrayHeading = 60;

// Returns the degrees from +Z towards +X in which each clip heads, for those that walk or run straight ahead.
std::map<std::string, double> GaitHeadings(const Rig& rig);

}  // namespace posecast
