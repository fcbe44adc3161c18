// Decodes the bit-packed part of frames, which the pose and recipe encodings use.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "posecast/codec/decoder/received_dictionary.h"
#include "posecast/codec/packed.h"

namespace posecast::wire {

// Decodes the `packed` field of one stream's frames, in order. It keeps a codec for each character in view.
class PackedDecoder {
 public:
  // The dictionary must outlive the decoder, and must have each frame's definitions before that frame is decoded.
  explicit PackedDecoder(const ReceivedDictionary& dictionary) : dictionary_(dictionary) {}

  // Adds the characters and events to `frame`, whose tick must be set already.
  absl::Status Decode(std::string_view packed, Frame& frame);
  // Implements FrameDecoder::PoseLoaded.
  absl::StatusOr<bool> PoseLoaded(Frame& frame);

 private:
  // How many frames of each character are kept for reuse. Playback holds fewer than this, except after a hitch.
  static constexpr size_t kKeptFrames = 24;

  // What the decoder keeps of one character in view.
  struct CharacterState {
    CharacterId id;
    std::shared_ptr<const RigInfo> rig;
    std::unique_ptr<CharacterCodec> codec;     // The codec, or null until the character's first key.
    ReceivedDictionary::DecodedFacts decoded;  // The codec's facts, with their terms looked up.
    uint64_t facts_version = 0;                // The codec's facts version that `decoded` was made from.
    // The character's last few frames, oldest first. A frame is reused once nobody else holds it.
    std::vector<std::shared_ptr<CharacterFrame>> frames;
    bool is_loading = false;  // Whether its newest frame has no pose of its own, for want of clips.
    // The pose that it holds while it is loading. This is null if it has had none with its present rig.
    std::shared_ptr<const CharacterFrame> held;
  };

  // Reads who has left the view and who has entered it, and updates `view_`.
  void ChangeView(BitReader& bits);
  // Reads the character's key or updates. `entry` is a value of the enum Entry, and says which of them the frame has.
  absl::Status ReadEntry(uint64_t entry, CharacterState& character, BitReader& bits);
  // Returns a frame to fill in, which becomes the character's newest. It reuses a free one if it can.
  CharacterFrame& NextFrame(CharacterState& character);
  // Moves the character's frames to `spares_`.
  void RecycleFrames(CharacterState& character);
  // Prefetches the characters that come shortly after `view_[index]`.
  void PrefetchAfter(size_t index) const;
  // Decodes `facts` with the dictionary, or returns the result from `facts_cache_`.
  absl::StatusOr<ReceivedDictionary::DecodedFacts> DecodeFacts(std::span<const Fact> facts, const Skeleton& skeleton);
  // Fills in the character's next frame from its codec. A recipe's pose is left for RunRecipes.
  absl::Status MakeFrame(uint64_t tick, CharacterState& character);
  // Adds the character's newest frame to `frame`, or lists the character as loading, or both.
  static void List(const CharacterState& character, Frame& frame);
  // Validates and runs the recipe of each character in `waiting`, and writes the pose into its newest frame.
  absl::Status RunRecipes(std::span<CharacterState*> waiting);

  const ReceivedDictionary& dictionary_;
  std::vector<CharacterState> view_;                    // The characters in view, sorted by id.
  std::deque<std::shared_ptr<CharacterFrame>> spares_;  // Reusable frames of characters that left or changed tier.
  // Caches decoded lists of facts that carry no data, such as states, since many characters share the same list. The
  // key is the rig's number of joints, followed by the terms.
  std::map<std::vector<uint32_t>, ReceivedDictionary::DecodedFacts> facts_cache_;
  std::vector<uint32_t> cache_key_;  // Scratch space for a key of `facts_cache_`.
  PoseBatch batch_;
  DecodeBudget budget_;  // The memory that the frame being decoded has taken.
};

}  // namespace posecast::wire
