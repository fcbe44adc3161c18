#include "posecast/wire/frame.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "posecast/v1/frame.pb.h"
#include "posecast/wire/internal/messages.h"
#include "posecast/wire/internal/plain_pose.h"
#include "posecast/wire/internal/rig_messages.h"
#include "posecast/wire/internal/try.h"

namespace posecast {

absl::StatusOr<Frame> FrameDecoder::Decode(const v1::Frame& message) {
  if (!(message.tick_rate() > 0) || !std::isfinite(message.tick_rate())) {
    return absl::DataLossError("a frame has no tick rate");
  }
  for (const v1::RigInfo& rig : message.rigs()) {
    POSECAST_ASSIGN(RigInfo info, wire::Read(rig));
    rigs_[rig.id()] = std::make_shared<const RigInfo>(std::move(info));
  }

  Frame frame{.tick = message.tick(), .tick_rate = message.tick_rate()};
  frame.characters.reserve(message.characters_size());
  for (const v1::CharacterFrame& character : message.characters()) {
    const auto rig = rigs_.find(character.rig());
    if (rig == rigs_.end()) return absl::DataLossError("a frame names a rig that the stream has not described");
    CharacterFrame& decoded = frame.characters.emplace_back(
        CharacterFrame{.id = character.id(), .rig = rig->second, .placement = wire::Read(character.placement())});
    for (const v1::ActiveState& state : character.states()) {
      decoded.states.push_back({state.machine(), state.state()});
    }
    if (character.has_clip()) decoded.clip = {character.clip().clip(), character.clip().time()};
    POSECAST_ASSIGN(decoded.pose, wire::ReadPlainPose(character.plain(), rig->second->skeleton));
  }
  std::ranges::sort(frame.characters, {}, &CharacterFrame::id);
  for (const v1::Event& event : message.events()) frame.events.push_back(wire::Read(event));
  return frame;
}

}  // namespace posecast
