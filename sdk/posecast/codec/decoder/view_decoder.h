// Decodes the characters that one stream has in view, from their keys and updates.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <vector>

#include "posecast/codec/decoder/received_dictionary.h"
#include "posecast/codec/packed.h"

namespace posecast::wire {

// Returns the error for a truncated or malformed frame.
inline absl::Status GarbledFrameError() { return absl::DataLossError("a frame is cut short or garbled"); }

// Keeps a codec for each character in view, and turns its state into CharacterFrames. Whole frames and sliced ones
// share it, and differ in when they bring each character's updates.
class ViewDecoder {
 public:
  // The most updates of one character that a frame may have. A server sends a key instead of more than a few.
  static constexpr uint64_t kMostUpdates = 64;

  // A character as a frame lists it.
  struct Listing {
    uint64_t tick = 0;
    std::shared_ptr<const CharacterFrame> frame;  // Null while it is loading, and has no earlier pose to hold.
    bool is_loading = false;
  };

  // What is kept of one character in view.
  struct CharacterState {
    // Returns the character as of its last key or update. It must have had one.
    Listing listing() const;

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

  // The dictionary must outlive the decoder, and must have each term before that is used.
  explicit ViewDecoder(const ReceivedDictionary& dictionary) : dictionary_(dictionary) {}

  // Reads who has left the view and who has entered it, and then reads the events into `frame`, whose tick must be set.
  absl::Status ReadViewAndEvents(BitReader& bits, Frame& frame);
  // Reads a character's key or updates, and makes its frame of `tick`. `entry` is a value of the enum Entry, and says
  // which of those there are. A recipe's pose is not there until RunRecipes(), which must come before the same
  // character's next entry, and before the view changes.
  absl::Status ReadEntry(uint64_t entry, uint64_t tick, CharacterState& character, BitReader& bits);
  // Validates and runs the recipes that have been read since the last call.
  absl::Status RunRecipes();
  // Poses the loading characters whose clips have been added, and returns them.
  absl::StatusOr<std::vector<CharacterState*>> PoseLoaded();

  // Returns the characters in view, sorted by id.
  std::span<CharacterState> characters() { return view_; }
  // Prefetches the characters that come shortly after `characters()[index]`.
  void PrefetchAfter(size_t index) const;
  // Returns the memory that decoding has taken. The caller resets it.
  DecodeBudget& budget() { return budget_; }

 private:
  // How many frames of each character are kept for reuse. Playback holds fewer than this, except after a hitch.
  static constexpr size_t kKeptFrames = 24;

  void ChangeView(BitReader& bits);
  // Returns a frame to fill in, which becomes the character's newest. It reuses a free one if it can.
  CharacterFrame& NextFrame(CharacterState& character);
  // Moves the character's frames to `spares_`.
  void RecycleFrames(CharacterState& character);
  // Decodes `facts` with the dictionary, or returns the result from `facts_cache_`.
  absl::StatusOr<ReceivedDictionary::DecodedFacts> DecodeFacts(std::span<const Fact> facts, const Skeleton& skeleton);
  // Fills in the character's next frame from its codec. A recipe's pose is left for RunRecipes.
  absl::Status MakeFrame(uint64_t tick, CharacterState& character);

  const ReceivedDictionary& dictionary_;
  std::vector<CharacterState> view_;
  std::vector<CharacterState*> unposed_;                // The characters whose recipes wait for RunRecipes().
  std::deque<std::shared_ptr<CharacterFrame>> spares_;  // Reusable frames of characters that left or changed tier.
  // Caches decoded lists of facts that carry no data, such as states, since many characters share the same list. The
  // key is the rig's number of joints, followed by the terms.
  std::map<std::vector<uint32_t>, ReceivedDictionary::DecodedFacts> facts_cache_;
  std::vector<uint32_t> cache_key_;  // Scratch space for a key of `facts_cache_`.
  PoseBatch batch_;
  DecodeBudget budget_;
};

// Adds a character to `frame`'s list of characters, or to its list of those that are loading, or to both.
void List(CharacterId id, ViewDecoder::Listing listing, Frame& frame);

}  // namespace posecast::wire
