#include "posecast/client/stream.h"

#include <utility>

#include "posecast/client/internal/channel.h"
#include "posecast/client/internal/receiver.h"
#include "posecast/wire/internal/rig_messages.h"
#include "posecast/wire/internal/try.h"

namespace posecast {

Stream::Stream(const std::string& address, const StreamOptions& options)
    : receiver_(std::make_unique<internal::Receiver>(address, options)), playback_(options.delay_seconds) {}

Stream::Stream(Stream&& other) noexcept = default;
Stream& Stream::operator=(Stream&& other) noexcept = default;
Stream::~Stream() = default;

const Scene& Stream::Advance(double seconds) {
  TakeFrames();
  return playback_.Advance(seconds);
}

absl::StatusOr<const Scene*> Stream::WaitForTick(uint64_t tick, double timeout_seconds) {
  const auto deadline = internal::Receiver::Clock::now() + std::chrono::duration<double>(timeout_seconds);
  // Frames are taken as they come, since the server sends only a few that are not acknowledged.
  for (TakeFrames(); receiver_->taken_tick() < tick; TakeFrames()) POSECAST_TRY(receiver_->WaitForFrame(deadline));
  return &playback_.SkipToNewest();
}

void Stream::TakeFrames() {
  for (Frame& frame : receiver_->Take()) playback_.Add(std::move(frame));
}

absl::Status Stream::status() const { return receiver_->status(); }

StreamStatistics Stream::statistics() const { return receiver_->statistics(); }

absl::StatusOr<Mesh> Stream::FetchMesh(const RigInfo& rig) const {
  grpc::ClientContext context;
  v1::GetMeshRequest request;
  request.set_rig(rig.id);
  const auto reader = receiver_->stub().GetMesh(&context, request);
  std::string bytes;
  for (v1::GetMeshResponse response; reader->Read(&response);) bytes += response.chunk();
  POSECAST_TRY(internal::FromGrpc(reader->Finish(), receiver_->address()));

  v1::Mesh message;
  if (!message.ParseFromString(bytes)) return absl::DataLossError("the server's mesh cannot be read");
  return wire::Read(message, rig);
}

absl::StatusOr<Stream> Subscribe(const std::string& address, const StreamOptions& options) {
  Stream stream(address, options);
  POSECAST_TRY(stream.receiver_->WaitForFrame(internal::Receiver::Clock::now() + internal::kCallTimeout));
  return stream;
}

}  // namespace posecast
