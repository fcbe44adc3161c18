#pragma once

#include <map>
#include <optional>
#include <string>

#include "posecast/diagnostics/diagnostics.h"

namespace posecast::v1 {
class Rig;
class TrackEvent;
}  // namespace posecast::v1

namespace posecast {

// Checks the payloads of one rig's events: a cue's against the types that the rig declares, and a native event's
// against what its name stands for.
class Payloads {
 public:
  Payloads(const v1::Rig& rig, const Source& source, Diagnostics& diagnostics);

  // As a JSON object, with defaults filled in and quoted numbers made numbers. Empty if there is none.
  std::string OfCue(const v1::TrackEvent& event, const Source& source) const;
  std::string OfNative(const v1::TrackEvent& event, const Source& source) const;

 private:
  const v1::Rig& rig_;
  Diagnostics& diagnostics_;
};

}  // namespace posecast
