// Checks the payloads of a rig file's events against their types, and writes them as the JSON that clients receive.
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

// Validates the payloads of one rig's events, and serializes them as JSON. A cue is checked against the rig's cue
// types. A *native* event, which is one for the engine such as AE_FOOTSTEP, is checked against its conventional fields.
class PayloadReader {
 public:
  // Checks the cue types that the rig declares. The rig and the diagnostics must outlive this object.
  PayloadReader(const v1::Rig& rig, const Source& source, Diagnostics& diagnostics);

  // Each returns an event's payload as a JSON object, with defaults filled in and quoted numbers parsed. The result is
  // empty if the event has no payload.
  std::string ReadCuePayload(const v1::TrackEvent& event, const Source& source) const;
  std::string ReadNativePayload(const v1::TrackEvent& event, const Source& source) const;

 private:
  const v1::Rig& rig_;
  Diagnostics& diagnostics_;
};

}  // namespace posecast
