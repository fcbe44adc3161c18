// A model's units and axes: those that its rig file gives, and those that it seems to have.
#pragma once

#include <map>
#include <string>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/model/space.h"
#include "posecast/rig/rig.h"

namespace posecast {

namespace v1 {
class Rig;
}

SpaceChange ReadConventions(const v1::Rig& message, const Source& source, Diagnostics& diagnostics);

// The settings that would make it life-sized, upright and facing +Z. An axis is empty if its default is right, or if
// the evidence is weak.
struct Conventions {
  static Conventions GuessedFrom(const Rig& rig);

  double metres = 0;  // Its size now.
  double scale = 1;
  std::string up;
  std::string forward;
};

// A gait that heads this many degrees from +Z is no diagonal one, but was made facing another way.
inline constexpr double kStrayHeading = 60;

// Returns the degrees from +Z towards +X in which each clip heads, for those that walk or run straight ahead.
std::map<std::string, double> GaitHeadings(const Rig& rig);

// On those that its file leaves to their defaults.
void AdviseOnConventions(const Rig& rig, const v1::Rig& message, const Source& source, Diagnostics& diagnostics);

}  // namespace posecast
