// Decodes frames whose characters come in slices, which may arrive in any order.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "posecast/codec/decoder/view_decoder.h"
#include "posecast/codec/slice.h"

namespace posecast::wire {

// Decodes each character's records in order, as soon as each can be, so that a missing slice holds up only its own
// characters. A frame is *complete* once its `packed` field has come, which is after all its slices and all earlier
// frames. Complete frames are the same as those of a stream without slices.
class SlicedDecoder {
 public:
  // The dictionary must outlive the decoder, and must have each frame's definitions before that frame is completed.
  explicit SlicedDecoder(const ReceivedDictionary& dictionary) : view_(dictionary) {}

  // Decodes a slice of a frame that is not complete, and returns that frame's tick.
  absl::StatusOr<uint64_t> AddSlice(std::string_view bytes);
  // Adds the characters and events to `frame`, whose tick must be set already.
  absl::Status Complete(std::string_view packed, Frame& frame);
  // Implements FrameDecoder::PoseLoaded.
  absl::StatusOr<bool> PoseLoaded(Frame& frame);
  // Implements FrameDecoder::TakeEarlyPoses.
  std::vector<std::shared_ptr<const CharacterFrame>> TakeEarlyPoses() { return std::exchange(early_poses_, {}); }

 private:
  using CharacterState = ViewDecoder::CharacterState;
  using ListedCharacter = std::pair<CharacterId, ViewDecoder::Listing>;

  // A record that cannot be decoded until another has been, or until a frame is complete.
  struct WaitingRecord {
    SliceHeader header;
    SliceRecord record;  // Its bytes are in `bytes` instead.
    std::string bytes;
  };

  // What has been decoded of a frame that is not complete.
  struct OpenFrame {
    std::vector<ListedCharacter> listings;
    uint64_t spent = 0;  // The memory that the frame has been charged for.
  };

  // Returns null if the character is not in the view of the last complete frame.
  CharacterState* Find(CharacterId id);
  // Returns whether all that a record builds on has been decoded.
  bool CanDecode(const SliceHeader& header, const SliceRecord& record, const CharacterState& character) const;
  absl::Status Decode(uint64_t tick, const SliceRecord& record, CharacterState& character);
  // Decodes the waiting records of `characters`, as far as it can.
  absl::Status DecodeWaiting(std::vector<CharacterState*> characters);
  // Charges memory to the frame of `tick`, and fails if the open frames take too much together.
  absl::Status Charge(uint64_t tick, uint64_t bytes);
  // Brings `listed_` up to the view, and to the listings of `complete`.
  absl::Status UpdateListings(OpenFrame complete);
  void ListAll(Frame& frame) const;

  ViewDecoder view_;
  std::optional<uint64_t> complete_tick_;
  // Each character in view as of the last complete frame, sorted by id. Its codec may be further on.
  std::vector<ListedCharacter> listed_;
  std::map<uint64_t, OpenFrame> open_;                                 // By tick.
  std::map<std::pair<CharacterId, uint64_t>, WaitingRecord> waiting_;  // By character and tick.
  uint64_t open_spent_ = 0;                                            // The sum of all OpenFrame::spent.
  std::vector<std::shared_ptr<const CharacterFrame>> early_poses_;
};

}  // namespace posecast::wire
