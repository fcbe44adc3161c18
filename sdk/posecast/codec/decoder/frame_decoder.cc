// Implements FrameDecoder, which wire/frame.h declares.
#include <algorithm>
#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/codec/decoder/packed_decoder.h"
#include "posecast/codec/decoder/sliced_decoder.h"
#include "posecast/codec/plain_pose.h"
#include "posecast/messages/converters.h"
#include "posecast/v1/frame.pb.h"
#include "posecast/wire/frame.h"

namespace posecast {
namespace {

// The largest tick, and the most ticks between frames, that are accepted. Within these limits, ticks and times are
// exact as doubles.
constexpr uint64_t kLastTick = uint64_t{1} << 48;
constexpr uint32_t kLongestInterval = 1000;

// Decodes one character of a frame in the plain (uncompressed) encoding.
absl::StatusOr<CharacterFrame> ReadPlainCharacter(const v1::CharacterFrame& message, uint64_t tick,
                                                  const wire::ReceivedDictionary& dictionary) {
  const auto facts = std::make_shared<Facts>();
  CharacterFrame character{.id = message.id(),
                           .tick = tick,
                           .placement = wire::Read(message.placement()),
                           .facts = facts,
                           .teleports = message.teleports(),
                           .scale = message.has_scale() ? message.scale() : 1};
  POSECAST_ASSIGN(character.rig, dictionary.FindRig(message.rig()));
  POSECAST_ASSIGN(character.pose, wire::ReadPlainPose(message.plain(), character.rig->skeleton));
  POSECAST_ASSIGN(character.morph_weights, wire::ReadPlainMorphWeights(message.plain(), character.rig->skeleton));
  for (const v1::ActiveState& state : message.states()) facts->states.push_back({state.machine(), state.state()});
  if (message.has_clip()) facts->clip = {message.clip().clip(), message.clip().time()};
  facts->game_id = message.game_id();
  if (message.has_follow()) facts->follow = wire::Read(message.follow());
  facts->body_groups.insert(message.body_groups().begin(), message.body_groups().end());
  facts->curves.insert(message.curves().begin(), message.curves().end());
  for (const v1::SetParameter& parameter : message.parameters()) {
    POSECAST_ASSIGN(facts->parameters[parameter.name()], wire::Read(parameter.value()));
  }
  return character;
}

}  // namespace

// All that a decoder remembers from one frame to the next.
struct FrameDecoder::State {
  // Fetches the clips that the stream has just named from `clips`, and waits for them.
  absl::Status FetchWantedClips() {
    const std::vector<uint64_t> ids = dictionary.TakeWantedClips();
    if (ids.empty()) return absl::OkStatus();
    if (clips == nullptr) return absl::FailedPreconditionError("a decoder of recipes needs a source of clips");
    POSECAST_ASSIGN(std::vector<std::string> files, clips(ids));
    files.resize(ids.size());
    for (size_t i = 0; i < ids.size(); ++i) POSECAST_TRY(dictionary.AddClip(ids[i], files[i]));
    return absl::OkStatus();
  }

  ClipSource clips;
  bool waits_for_clips = true;
  wire::ReceivedDictionary dictionary;
  wire::PackedDecoder packed{dictionary};
  wire::SlicedDecoder sliced{dictionary};
  v1::Opening opening;  // The world's id, tick rate and frame interval, as last announced.
  bool has_failed = false;
};

FrameDecoder::FrameDecoder(ClipSource clips) : state_(std::make_unique<State>()) { state_->clips = std::move(clips); }
FrameDecoder::FrameDecoder(FrameDecoder&& other) noexcept = default;
FrameDecoder& FrameDecoder::operator=(FrameDecoder&& other) noexcept = default;
FrameDecoder::~FrameDecoder() = default;

FrameDecoder FrameDecoder::WithoutWaiting() {
  FrameDecoder decoder;
  decoder.state_->waits_for_clips = false;
  return decoder;
}

std::vector<uint64_t> FrameDecoder::TakeWantedClips() { return state_->dictionary.TakeWantedClips(); }

absl::Status FrameDecoder::AddClip(uint64_t id, const std::string& bytes) {
  return state_->dictionary.AddClip(id, bytes);
}

absl::StatusOr<bool> FrameDecoder::PoseLoaded(Frame& frame) {
  if (std::exchange(state_->has_failed, true)) return absl::DataLossError("an earlier frame could not be decoded");
  POSECAST_ASSIGN(const bool has_posed,
                  state_->opening.sliced() ? state_->sliced.PoseLoaded(frame) : state_->packed.PoseLoaded(frame));
  state_->has_failed = false;
  return has_posed;
}

absl::StatusOr<uint64_t> FrameDecoder::DecodeSlice(std::string_view bytes) {
  if (std::exchange(state_->has_failed, true)) return absl::DataLossError("an earlier frame could not be decoded");
  POSECAST_ASSIGN(const uint64_t tick, state_->sliced.AddSlice(bytes));
  if (tick > kLastTick) return absl::DataLossError("a slice has no valid tick");
  state_->has_failed = false;
  return tick;
}

std::vector<std::shared_ptr<const CharacterFrame>> FrameDecoder::TakeEarlyPoses() {
  return state_->sliced.TakeEarlyPoses();
}

absl::StatusOr<Frame> FrameDecoder::Decode(std::string_view bytes) {
  v1::Frame message;
  if (bytes.size() <= INT32_MAX && message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
    return Decode(message);
  state_->has_failed = true;
  return absl::DataLossError("these bytes are not a frame");
}

absl::StatusOr<Frame> FrameDecoder::Decode(const v1::Frame& message) {
  // The flag is set now, and cleared only if this frame is decoded.
  if (std::exchange(state_->has_failed, true)) return absl::DataLossError("an earlier frame could not be decoded");
  if (message.has_opening()) state_->opening = message.opening();
  const v1::Opening& opening = state_->opening;
  if (!(opening.tick_rate() >= 1 && opening.tick_rate() <= 1000) || opening.interval() < 1 ||
      opening.interval() > kLongestInterval || message.tick() > kLastTick) {
    return absl::DataLossError("a frame has no valid tick, tick rate or interval");
  }
  POSECAST_TRY(state_->dictionary.AddDefinitions(message));
  if (state_->waits_for_clips) POSECAST_TRY(state_->FetchWantedClips());

  Frame frame{opening.world_id(), message.tick(), opening.tick_rate(), opening.interval()};
  frame.max_moment_ticks = opening.max_moment_ticks();
  if (message.has_missed()) frame.missed = {message.missed().first_tick(), message.missed().last_tick()};
  for (const v1::OwnedState& owned : message.owned()) {
    frame.owned.push_back({owned.character(), frame.tick, owned.input(), owned.hash(), owned.snapshot(),
                           std::vector(owned.graphs().begin(), owned.graphs().end()), owned.input_count()});
  }
  if (opening.sliced()) {
    for (const std::string& slice : message.slices()) POSECAST_TRY(state_->sliced.AddSlice(slice).status());
    POSECAST_TRY(state_->sliced.Complete(message.packed(), frame));
  } else if (!message.packed().empty()) {
    POSECAST_TRY(state_->packed.Decode(message.packed(), frame));
  } else {
    for (const v1::CharacterFrame& character : message.characters()) {
      POSECAST_ASSIGN(CharacterFrame read, ReadPlainCharacter(character, frame.tick, state_->dictionary));
      frame.characters.push_back(std::make_shared<const CharacterFrame>(std::move(read)));
    }
    std::ranges::sort(frame.characters, {}, &CharacterFrame::id);
    for (const v1::Event& event : message.events()) frame.events.push_back(wire::Read(event));
  }
  state_->has_failed = false;
  return frame;
}

}  // namespace posecast
