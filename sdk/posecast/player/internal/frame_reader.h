// Decodes a player's frames, and gets the clips that they need without waiting for them.
#pragma once

#include <deque>
#include <optional>

#include "posecast/player/internal/downloads.h"
#include "posecast/wire/frame.h"

namespace posecast::internal {

// Reads the frames of one connection. Only the connection's thread may use it.
class FrameReader {
 public:
  // `downloads` must outlive the reader.
  explicit FrameReader(Downloads& downloads) : downloads_(downloads) {}

  // Decodes the next frame, with the clips that are in the cache. It starts to download any others.
  absl::StatusOr<Frame> Read(const v1::Frame& message);
  // These two implement the FrameDecoder functions of the same names.
  absl::StatusOr<uint64_t> DecodeSlice(std::string_view bytes) { return decoder_.DecodeSlice(bytes); }
  std::vector<std::shared_ptr<const CharacterFrame>> TakeEarlyPoses() { return decoder_.TakeEarlyPoses(); }
  // Uses the clips that have arrived since. If they complete any character of the last frame, returns that frame
  // again, with those characters and without its events.
  absl::StatusOr<std::optional<Frame>> ReadLoaded();

 private:
  // Passes the clips that have arrived to the decoder, and returns whether there were any.
  absl::StatusOr<bool> AddArrivedClips();

  Downloads& downloads_;
  FrameDecoder decoder_ = FrameDecoder::WithoutWaiting();
  std::deque<uint64_t> awaited_;     // The clips that the decoder wants, in the order in which they will arrive.
  std::optional<Frame> incomplete_;  // The last frame without its events, if any of its characters are loading.
};

}  // namespace posecast::internal
