#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/wire/query.h"
#include "posecast/wire/rig_info.h"

namespace posecast {

namespace v1 {
class Frame;
}

struct CharacterFrame {
  CharacterId id = 0;
  std::shared_ptr<const RigInfo> rig;
  Placement placement;
  std::vector<ActiveState> states;
  std::vector<Transform> pose;   // Each joint, relative to its parent.
  std::optional<ClipTime> clip;  // Only for a rig without joints.
};

// One tick of a world, as one subscriber sees it.
struct Frame {
  uint64_t tick = 0;
  double tick_rate = 0;
  std::vector<CharacterFrame> characters;  // Everyone in view, by id.
  std::vector<Event> events;               // All since the last frame, oldest first.
};

// Decodes the frames of one stream, in order. It trusts nothing in them.
class FrameDecoder {
 public:
  absl::StatusOr<Frame> Decode(const v1::Frame& message);

 private:
  std::map<uint64_t, std::shared_ptr<const RigInfo>> rigs_;
};

}  // namespace posecast
