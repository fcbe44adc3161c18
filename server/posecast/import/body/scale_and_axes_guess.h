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

  double metres = 0;    // The skeleton's size before scaling, as PoseError::extent gives it.
  double scale = 1;     // The factor that makes the model life-sized.
  std::string up;       // An axis as a rig file writes it, such as "+z".
  std::string forward;  // The axis that the character faces along, written in the same way.
};

// A walk or run that heads at least this many degrees from +Z was authored facing another way, rather than as a
// diagonal.
inline constexpr double kMinStrayHeading = 60;

// Returns the heading of each clip that walks or runs straight ahead, by clip name, in degrees from +Z towards +X.
std::map<std::string, double> GaitHeadings(const Rig& rig);

}  // namespace posecast
