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

 private:
  // How many frames of each character are kept for reuse. Playback holds fewer than this, except after a hitch.
  static constexpr size_t kKeptFrames = 24;

  // What the decoder keeps of one character in view.
  struct CharacterState {
    CharacterId id;
    std::shared_ptr<const RigInfo> rig;
    std::unique_ptr<CharacterCodec> codec;  // The codec, or null until the character's first key.
    ReceivedDictionary::DecodedFacts decoded;
    uint64_t facts_version = 0;  // The codec's facts version that `decoded` was made from.
    // The character's last few frames, oldest first. One that nobody else holds any more is written over.
    std::vector<std::shared_ptr<CharacterFrame>> frames;
  };

  // Reads who has left the view and who has entered it, and updates `view_`.
  void ChangeView(BitReader& bits);
  // Reads the key or the updates that the character's entry announces.
  absl::Status ReadEntry(uint64_t entry, CharacterState& character, BitReader& bits);
  // Returns a frame to fill in, which becomes the character's newest. It reuses a free one if it can.
  CharacterFrame& NextFrame(CharacterState& character);
  // Moves the character's frames to `spares_`.
  void RecycleFrames(CharacterState& character);
  // Prefetches the characters that come a little after this index of `view_`.
  void PrefetchAfter(size_t index) const;
  // Asks the dictionary what the facts say, unless `facts_cache_` has the answer.
  absl::StatusOr<ReceivedDictionary::DecodedFacts> DecodeFacts(std::span<const Fact> facts, const Skeleton& skeleton);
  // Fills in the character's next frame from its codec. A recipe's pose is left for RunRecipes.
  absl::Status MakeFrame(uint64_t tick, CharacterState& character);
  // Checks the characters' recipes, and writes their poses into their newest frames.
  absl::Status RunRecipes(std::span<CharacterState* const> waiting);

  const ReceivedDictionary& dictionary_;
  std::vector<CharacterState> view_;                    // The characters in view, sorted by id.
  std::deque<std::shared_ptr<CharacterFrame>> spares_;  // Frames of characters that have left, or changed tier.
  // Caches the lists of facts that have no data, such as states, which many characters have in turn. The key is the
  // rig's number of joints, followed by the terms.
  std::map<std::vector<uint32_t>, ReceivedDictionary::DecodedFacts> facts_cache_;
  std::vector<uint32_t> cache_key_;
  PoseBatch batch_;
  DecodeBudget budget_;  // The memory that the frame being decoded has taken.
};

}  // namespace posecast::wire
