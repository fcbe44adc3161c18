#include "posecast/client/stream.h"

#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/client/channel.h"
#include "posecast/client/internal/receiver.h"
#include "posecast/messages/rig_messages.h"

namespace posecast {

using ReceiverClock = internal::StreamCall::Clock;

Stream::Stream(const std::string& address, const StreamOptions& options)
    : receiver_(std::make_unique<internal::Receiver>(address, options)), playback_(options.playback) {}
Stream::Stream(Stream&& other) noexcept = default;
Stream& Stream::operator=(Stream&& other) noexcept = default;
Stream::~Stream() = default;

const Scene& Stream::Advance(double seconds) {
  TakeFrames();
  return playback_.Advance(seconds);
}

absl::StatusOr<const Scene*> Stream::WaitForTick(uint64_t tick, double timeout_seconds) {
  const auto deadline = ReceiverClock::now() + std::chrono::duration<double>(timeout_seconds);
  // Frames are taken as they come, since the server sends only a few that are not acknowledged.
  for (TakeFrames(); taken_tick_ < tick; TakeFrames()) POSECAST_TRY(receiver_->WaitForFrame(deadline));
  return &playback_.SkipToNewest();
}

void Stream::TakeFrames() {
  // The status is read before the frames are taken, since a last frame may come between the two.
  const bool has_ended = !receiver_->status().ok();
  for (auto& [frame, arrived] : receiver_->Take()) {
    taken_tick_ = frame.tick;
    playback_.Add(std::move(frame), std::chrono::duration<double>(ReceiverClock::now() - arrived).count());
  }
  if (has_ended && !std::exchange(has_ended_, true)) playback_.End();
}

void Stream::SetInterest(const Interest& interest) { receiver_->SetInterest(interest); }

absl::Status Stream::SetToken(const std::string& token) { return receiver_->SetToken(token); }

void Stream::Reconnect() { receiver_->Reconnect(); }

absl::Status Stream::status() const { return receiver_->status(); }

StreamStatistics Stream::statistics() const {
  StreamStatistics statistics = receiver_->statistics();
  statistics.playback = playback_.statistics();
  return statistics;
}

absl::StatusOr<Mesh> Stream::FetchMesh(const RigInfo& rig) const {
  POSECAST_ASSIGN(const std::vector<std::string> files, receiver_->Download({&rig.id, 1}, {}));
  v1::Mesh message;
  if (!message.ParseFromString(files.front())) return absl::DataLossError("the server's mesh cannot be read");
  return wire::Read(message, rig);
}

absl::StatusOr<Stream> Subscribe(const std::string& address, const StreamOptions& options) {
  Stream stream(address, options);
  POSECAST_TRY(stream.receiver_->WaitForFrame(ReceiverClock::now() + internal::kCallTimeout));
  return stream;
}

}  // namespace posecast
