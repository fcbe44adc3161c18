#include "posecast/player/player.h"

#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/messages/rig_messages.h"
#include "posecast/player/internal/client_session.h"
#include "posecast/v1/frame.pb.h"

namespace posecast {

Player::Player(const PlayerOptions& options)
    : session_(std::make_unique<internal::ClientSession>(options)), playback_(options.playback) {}
Player::~Player() = default;

ConnectionAction Player::Poll() { return session_->Poll(); }

void Player::Receive(std::string_view message) { session_->Receive(message); }

std::optional<std::string> Player::TakeMessage() { return session_->TakeMessage(); }

void Player::Disconnected(const absl::Status& why) { session_->Disconnect(why); }

std::optional<std::string> Player::TakeUdpOffer() { return session_->TakeUdpOffer(); }

void Player::ChangeConnection(Delivery delivery) { session_->ChangeConnection(delivery); }

const Scene& Player::Advance(double seconds) {
  TakeFrames();
  session_->PassTime(seconds);
  return playback_.Advance(seconds);
}

const Scene* Player::SkipToTick(uint64_t tick) {
  TakeFrames();
  return complete_tick_ >= tick ? &playback_.SkipToNewest() : nullptr;
}

void Player::TakeFrames() {
  // The status is read before the frames are taken, since a last frame may come between the two.
  const bool has_ended = !session_->status().ok();
  auto [frames, early_poses] = session_->TakeArrivals();
  for (auto& [frame, age] : frames) {
    complete_tick_ = frame.loading.empty() ? std::optional(frame.tick) : std::nullopt;
    playback_.Add(std::move(frame), age);
  }
  if (early_poses) playback_.SetEarlyPoses(*std::move(early_poses));
  if (has_ended && !std::exchange(has_ended_, true)) playback_.End();
}

StreamStatistics Player::statistics() const {
  StreamStatistics statistics = session_->statistics();
  statistics.playback = playback_.statistics();
  return statistics;
}

void Player::SetTime(double seconds) { session_->SetTime(seconds); }

void Player::SetInterest(const Interest& interest) { session_->SetInterest(interest); }

absl::Status Player::SetToken(const std::string& token) { return session_->SetToken(token); }

void Player::Reconnect() { session_->Reconnect(); }

absl::StatusOr<std::optional<Mesh>> Player::FetchMesh(const RigInfo& rig) {
  POSECAST_ASSIGN(const std::optional<std::string> file, session_->Fetch({DownloadKind::kMesh, rig.id}));
  if (!file) return std::nullopt;
  v1::Mesh message;
  if (!message.ParseFromString(*file)) return absl::DataLossError("the server's mesh cannot be read");
  POSECAST_ASSIGN(Mesh mesh, wire::Read(message, rig));
  return mesh;
}

absl::Status Player::status() const { return session_->status(); }

}  // namespace posecast
