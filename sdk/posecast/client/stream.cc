#include "posecast/client/stream.h"

#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/client/internal/receiver.h"
#include "posecast/player/internal/client_session.h"

namespace posecast {
namespace {

// A wait this long, in seconds, ends only when the player gives up.
constexpr double kForEver = 1e8;

}  // namespace

Stream::Stream(const std::string& address, const StreamOptions& options)
    : receiver_(std::make_unique<internal::Receiver>(address, options)) {}
Stream::Stream(Stream&& other) noexcept = default;
Stream& Stream::operator=(Stream&& other) noexcept = default;
Stream::~Stream() = default;

Player& Stream::player() const { return receiver_->player(); }

const Scene& Stream::Advance(double seconds) {
  receiver_->SetTime();
  const Scene& scene = player().Advance(seconds);
  receiver_->Flush();
  return scene;
}

absl::StatusOr<const Scene*> Stream::WaitForTick(uint64_t tick, double timeout_seconds) {
  const Scene* scene = nullptr;
  POSECAST_TRY(receiver_->WaitUntil([&] { return (scene = player().SkipToTick(tick)) != nullptr; }, timeout_seconds));
  return scene;
}

void Stream::SetInterest(const Interest& interest) {
  player().SetInterest(interest);
  receiver_->Flush();
}

absl::Status Stream::SetToken(const std::string& token) { return receiver_->SetToken(token); }

void Stream::Reconnect() {
  player().Reconnect();
  receiver_->Flush();
}

absl::StatusOr<Mesh> Stream::FetchMesh(const RigInfo& rig) const {
  absl::StatusOr<std::optional<Mesh>> fetched;
  const auto has_arrived = [&] {
    fetched = player().FetchMesh(rig);
    return !fetched.ok() || fetched->has_value();
  };
  POSECAST_TRY(receiver_->WaitUntil(has_arrived, kForEver));
  POSECAST_ASSIGN(std::optional<Mesh> mesh, std::move(fetched));
  return std::move(mesh).value_or(Mesh());
}

absl::StatusOr<Stream> Subscribe(const std::string& address, const StreamOptions& options) {
  Stream stream(address, options);
  const internal::ClientSession& session = stream.player().session();
  POSECAST_TRY(stream.receiver_->WaitUntil([&] { return session.has_complete_frame(); }, kForEver));
  return stream;
}

}  // namespace posecast
