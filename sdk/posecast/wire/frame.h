// Frames as a client sees them once they are decoded, and the decoder that makes them from a stream's bytes.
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

// All that subscribers know of a character besides its placement and its pose.
struct Facts {
  std::vector<ActiveState> states;  // The active state of each of its state machines.
  uint64_t game_id = 0;             // The id that the game has given it, or 0.
  std::optional<Follow> follow;     // The character and socket that it is attached to.
  std::optional<ClipTime> clip;     // The clip to show. Only a rig without joints has this.
  // The variant to show of each *body group*, or switchable part of the mesh, as AE_CL_BODYGROUP_SET_VALUE events and
  // ShowPart commands have set it.
  std::map<std::string, int32_t, std::less<>> body_groups;
  // The parameters and curves that the character's world exposes, by name.
  std::map<std::string, Value, std::less<>> parameters;
  std::map<std::string, float, std::less<>> curves;
};

// A character at the end of one tick.
struct CharacterFrame {
  CharacterId id = 0;
  uint64_t tick = 0;
  std::shared_ptr<const RigInfo> rig;
  Placement placement;
  std::vector<Transform> pose;  // Each joint's transform, relative to its parent.
  std::shared_ptr<const Facts> facts;
  uint32_t teleports = 0;            // A counter that changes whenever the character is teleported.
  uint32_t tier = 0;                 // The level of detail that it was sent in. 0 is the finest.
  uint32_t every = 1;                // The number of frames from one of its updates to the next.
  float scale = 1;                   // The character's size, which `pose` already includes.
  std::vector<float> morph_weights;  // The weight of each of the skeleton's morph targets.
};

// The whole state of a character that this subscriber owns, at the end of one tick. A client predicts from it.
struct OwnedState {
  CharacterId character = 0;
  uint64_t tick = 0;
  uint64_t input = 0;            // The id of the last input that was applied to the character.
  uint64_t hash = 0;             // The character's hash, as World::Hash gives it.
  std::string snapshot;          // A snapshot for World::LoadSnapshot. Only the server's own release can load it.
  std::vector<uint64_t> graphs;  // The ids by which the snapshot's graphs are downloaded.
  uint32_t input_count = 0;      // How many inputs with the id `input` have been applied, or 0 if that is not known.
};

// A range of ticks whose events the subscriber will never get, because it was too far behind.
struct MissedTicks {
  uint64_t first_tick = 0;
  uint64_t last_tick = 0;

  bool operator==(const MissedTicks&) const = default;
};

// One tick of a world, as one subscriber sees it.
struct Frame {
  uint64_t world_id = 0;  // An id that differs from that of any other world, even one of the same name.
  uint64_t tick = 0;
  double tick_rate = 0;   // The world's ticks a second.
  uint32_t interval = 1;  // The number of ticks from one frame to the next.
  // Every character in view, sorted by id. One that is not updated in every frame may be as of an earlier tick.
  std::vector<std::shared_ptr<const CharacterFrame>> characters;
  std::vector<Event> events;          // All events since the last frame, oldest first.
  std::optional<MissedTicks> missed;  // The ticks just before `events` whose events were lost, if any.
  std::vector<OwnedState> owned;      // The characters that this subscriber owns; see ViewRule::owned.
  // The characters in view whose recipes need clips that are still downloading, sorted by id. One that has been posed
  // before is in `characters` too, and holds its last pose. The others are left out of that list.
  std::vector<CharacterId> loading;
  // How far apart two ticks may be for a hit query to mix them, or 0 if the stream does not say.
  uint64_t max_moment_ticks = 0;

  // Returns what a new subscription needs in order to carry on from this frame.
  Resume ToResume() const;
};

// A callback that fetches the clips that a stream of recipes needs. It returns the bytes of each clip in `ids`, in the
// same order. It may block.
using ClipSource = std::function<absl::StatusOr<std::vector<std::string>>(std::span<const uint64_t> ids)>;

// Decodes the frames of one stream, in order and from its first. It trusts nothing in them, and after an error it
// refuses every later frame. One thread at a time may use it.
class FrameDecoder {
 public:
  // Only a stream of recipes needs a source of clips.
  explicit FrameDecoder(ClipSource clips = nullptr);
  // Returns a decoder that does not wait for clips. Its user fetches those of TakeWantedClips(), and passes each to
  // AddClip(). Until then, the characters that need them are in Frame::loading.
  static FrameDecoder WithoutWaiting();
  FrameDecoder(FrameDecoder&& other) noexcept;
  FrameDecoder& operator=(FrameDecoder&& other) noexcept;
  ~FrameDecoder();

  // These decode the stream's next frame, from a serialized v1::Frame or from a parsed one.
  absl::StatusOr<Frame> Decode(std::string_view bytes);
  absl::StatusOr<Frame> Decode(const v1::Frame& message);

  // Decodes a slice that has been taken out of its frame, and returns that frame's tick. Slices may come in any order,
  // but each must come before the rest of its frame.
  absl::StatusOr<uint64_t> DecodeSlice(std::string_view bytes);
  // Returns the poses that slices have brought since the last call, and whose frames have yet to be decoded.
  std::vector<std::shared_ptr<const CharacterFrame>> TakeEarlyPoses();

  // Returns the ids of the clips that have come to be needed since the last call.
  std::vector<uint64_t> TakeWantedClips();
  // Adds a clip that was wanted. Fails if `bytes` are not those of `id`.
  absl::Status AddClip(uint64_t id, const std::string& bytes);
  // Poses the characters of the last frame whose clips have been added since, and brings the lists `characters` and
  // `loading` of `frame` up to date. Returns whether it posed any.
  absl::StatusOr<bool> PoseLoaded(Frame& frame);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace posecast
