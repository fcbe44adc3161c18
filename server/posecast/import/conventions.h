// A model's units and axes: those that its rig file gives, and those that it seems to have.
#pragma once

#include <string>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/space.h"
#include "posecast/rig/rig.h"

namespace posecast {

namespace v1 {
class Rig;
}

SpaceChange ReadConventions(const v1::Rig& message, const Source& source, Diagnostics& diagnostics);

// The settings that would make it life-sized, upright and facing +Z. The axes are empty if it is, or if its joints'
// names do not tell.
struct Conventions {
  static Conventions GuessedFrom(const Rig& rig);

  double metres = 0;  // Its size now.
  double scale = 1;
  std::string up;
  std::string forward;
};

// On those that its file leaves to their defaults.
void AdviseOnConventions(const Rig& rig, const v1::Rig& message, const Source& source, Diagnostics& diagnostics);

}  // namespace posecast
