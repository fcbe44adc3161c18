#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/wire/command.h"
#include "posecast/wire/query.h"
#include "posecast/wire/rig_info.h"

namespace posecast::v1 {
class Frame;
}

namespace posecast {

// All that subscribers know of a character besides its place and its pose.
struct Facts {
  std::vector<ActiveState> states;
  uint64_t game_id = 0;
  std::optional<Follow> follow;
  std::optional<ClipTime> clip;                             // Only for a rig without joints.
  std::map<std::string, int32_t, std::less<>> body_groups;  // What AE_CL_BODYGROUP_SET_VALUE events have set.
  // Those that its world exposes.
  std::map<std::string, Value, std::less<>> parameters;
  std::map<std::string, float, std::less<>> curves;
};

// A character at the end of one tick.
struct CharacterFrame {
  CharacterId id = 0;
  uint64_t tick = 0;
  std::shared_ptr<const RigInfo> rig;
  Placement placement;
  std::vector<Transform> pose;  // Each joint, relative to its parent.
  std::shared_ptr<const Facts> facts;
  uint32_t teleports = 0;  // Changes whenever it is teleported.
  uint32_t tier = 0;
  uint32_t every = 1;  // Frames from one of its updates to the next.
};

// A character that this subscriber owns, at the end of one tick.
struct OwnedState {
  CharacterId character = 0;
  uint64_t tick = 0;
  uint64_t input = 0;    // The id of the last that was applied to it.
  uint64_t hash = 0;     // As World::Hash gives.
  std::string snapshot;  // For World::LoadSnapshot, in the server's own release.
};

// The ticks whose events are lost.
struct MissedTicks {
  uint64_t first_tick = 0;
  uint64_t last_tick = 0;

  bool operator==(const MissedTicks&) const = default;
};

// One tick of a world, as one subscriber sees it.
struct Frame {
  uint64_t world_id = 0;  // Differs from that of any other world, even one of the same name.
  uint64_t tick = 0;
  double tick_rate = 0;
  uint32_t interval = 1;  // Ticks from one frame to the next.
  // Everyone in view, by id. One that is not updated in every frame may be as of an earlier tick.
  std::vector<std::shared_ptr<const CharacterFrame>> characters;
  std::vector<Event> events;          // All since the last frame, oldest first.
  std::optional<MissedTicks> missed;  // Just before those.
  std::vector<OwnedState> owned;

  // For a stream that carries on from this frame.
  Resume ToResume() const;
};

// Gives the bytes of the clips with those ids, for a stream of recipes. It may block.
using ClipSource = std::function<absl::StatusOr<std::vector<std::string>>(std::span<const uint64_t> ids)>;

// Decodes the frames of one stream, in order and from its first. It trusts nothing in them, and after an error it is of
// no more use.
class FrameDecoder {
 public:
  explicit FrameDecoder(ClipSource clips = nullptr);
  FrameDecoder(FrameDecoder&& other) noexcept;
  FrameDecoder& operator=(FrameDecoder&& other) noexcept;
  ~FrameDecoder();

  absl::StatusOr<Frame> Decode(std::string_view bytes);
  absl::StatusOr<Frame> Decode(const v1::Frame& message);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace posecast
