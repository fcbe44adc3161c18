// Decodes the bit-packed part of whole frames, which the pose and recipe encodings use on a reliable connection.
#pragma once

#include <string_view>

#include "posecast/codec/decoder/view_decoder.h"

namespace posecast::wire {

// Decodes the `packed` field of one stream's frames, in order.
class PackedDecoder {
 public:
  // The dictionary must outlive the decoder, and must have each frame's definitions before that frame is decoded.
  explicit PackedDecoder(const ReceivedDictionary& dictionary) : view_(dictionary) {}

  // Adds the characters and events to `frame`, whose tick must be set already.
  absl::Status Decode(std::string_view packed, Frame& frame);
  // Implements FrameDecoder::PoseLoaded.
  absl::StatusOr<bool> PoseLoaded(Frame& frame);

 private:
  ViewDecoder view_;
};

}  // namespace posecast::wire
