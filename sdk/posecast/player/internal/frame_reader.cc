#include "posecast/player/internal/frame_reader.h"

#include <utility>

#include "posecast/base/status_macros.h"

namespace posecast::internal {

absl::StatusOr<bool> FrameReader::AddArrivedClips() {
  const size_t awaited = awaited_.size();
  for (; !awaited_.empty(); awaited_.pop_front()) {
    const absl::StatusOr<std::optional<std::string>> clip = downloads_.Fetch({DownloadKind::kClip, awaited_.front()});
    // A server forgets a clip only after a reload, once no character plays it any more.
    if (absl::IsNotFound(clip.status())) continue;
    POSECAST_TRY(clip.status());
    const std::optional<std::string>& bytes = *clip;
    if (!bytes) break;
    POSECAST_TRY(decoder_.AddClip(awaited_.front(), *bytes));
  }
  return awaited_.size() < awaited;
}

absl::StatusOr<Frame> FrameReader::Read(const v1::Frame& message) {
  POSECAST_ASSIGN(Frame frame, decoder_.Decode(message));
  for (const uint64_t id : decoder_.TakeWantedClips()) {
    downloads_.Start({DownloadKind::kClip, id});
    awaited_.push_back(id);
  }
  incomplete_.reset();
  if (awaited_.empty()) return frame;

  downloads_.ReadCache();
  POSECAST_ASSIGN(const bool has_new_clips, AddArrivedClips());
  if (has_new_clips && !frame.loading.empty()) POSECAST_TRY(decoder_.PoseLoaded(frame).status());
  if (!frame.loading.empty())
    incomplete_ = {frame.world_id, frame.tick, frame.tick_rate,       frame.interval, {}, {}, {},
                   frame.owned,    {},         frame.max_moment_ticks};
  return frame;
}

absl::StatusOr<std::optional<Frame>> FrameReader::ReadLoaded() {
  POSECAST_ASSIGN(const bool has_new_clips, AddArrivedClips());
  if (!has_new_clips || !incomplete_) return std::nullopt;
  Frame frame = *incomplete_;
  POSECAST_ASSIGN(const bool has_posed, decoder_.PoseLoaded(frame));
  if (frame.loading.empty()) incomplete_.reset();
  return has_posed ? std::optional(std::move(frame)) : std::nullopt;
}

}  // namespace posecast::internal
