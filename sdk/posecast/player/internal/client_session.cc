#include "posecast/player/internal/client_session.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/messages/call_metadata.h"
#include "posecast/messages/converters.h"
#include "posecast/pose/recipe.h"
#include "posecast/v1/stream.pb.h"

namespace posecast::internal {
namespace {

// Frames are acknowledged as soon as they are decoded, so that a hitch in the caller drops none. That stops once this
// many seconds of frames are queued.
constexpr double kMostWaitingSeconds = 1;

}  // namespace

ClientSession::ClientSession(const PlayerOptions& options)
    : on_frame_(options.on_frame),
      downloads_(options.clip_cache != nullptr ? options.clip_cache : std::make_shared<ClipCache>()),
      connection_(options.reconnect_seconds),
      outbox_(options.world,
              {options.interest, options.encoding, options.send_rate, options.name, {}, kRecipeVersion}) {
  if (const absl::Status status = SetToken(options.token); !status.ok()) connection_.Fail(status, now_);
}

ConnectionAction ClientSession::Poll() {
  downloads_.ReadCache();
  if (const absl::Status status = EnqueueLoaded(); !status.ok()) Disconnect(status);

  const std::lock_guard lock(mutex_);
  if (std::exchange(wants_reconnection_, false))
    connection_.Fail(absl::UnavailableError("the client dropped the connection"), now_);
  if (pinger_.IsDead(now_)) connection_.Fail(absl::UnavailableError("the server has stopped answering"), now_);
  const uint32_t attempt = connection_.attempt();
  const ConnectionAction action = connection_.Poll(now_);
  if (connection_.attempt() != attempt) {
    outbox_.Restart(connection_.attempt(), resume_);
    downloads_.Restart();
    reader_ = std::make_unique<FrameReader>(downloads_);
    pinger_ = {};
    is_welcomed_ = false;
  }
  return action;
}

void ClientSession::Receive(std::string_view message) {
  v1::SubscribeResponse response;
  const bool is_parsed =
      message.size() <= INT32_MAX && response.ParseFromArray(message.data(), static_cast<int>(message.size()));
  const absl::Status status =
      is_parsed ? Handle(response, message.size()) : absl::DataLossError("this is not a message of a Posecast stream");
  if (!status.ok()) Disconnect(status);
}

absl::Status ClientSession::Handle(const v1::SubscribeResponse& response, size_t size) {
  if (response.has_ending()) {
    POSECAST_TRY(wire::Read(response.ending()));
    return absl::UnavailableError("the server ended the stream");
  }
  if (!Accept(response)) return absl::OkStatus();
  if (response.has_frame()) {
    POSECAST_ASSIGN(Frame frame, reader_->Read(response.frame()));
    is_in_on_frame_ = true;
    if (on_frame_) on_frame_(frame);
    is_in_on_frame_ = false;
    Enqueue(std::move(frame), size);
  }
  if (response.chunks().empty()) return absl::OkStatus();
  for (const v1::FileChunk& chunk : response.chunks()) POSECAST_TRY(downloads_.Add(chunk));
  if (!is_in_on_frame_) POSECAST_TRY(EnqueueLoaded());
  const std::lock_guard lock(mutex_);
  outbox_.AcknowledgeChunks();
  return absl::OkStatus();
}

bool ClientSession::Accept(const v1::SubscribeResponse& response) {
  const std::lock_guard lock(mutex_);
  if (!connection_.is_open()) return false;
  if (!connection_.is_live()) {
    const bool is_another_attempts = response.has_welcome() && response.welcome().attempt() != connection_.attempt();
    if (!response.frame().has_opening() || is_another_attempts) return false;
    is_welcomed_ = response.has_welcome();
    connection_.GoLive();
    if (resume_) ++statistics_.reconnections;
  }
  pinger_.Heard(response.pong(), now_);
  return true;
}

void ClientSession::Enqueue(Frame frame, size_t size) {
  Resume resume = frame.ToResume();
  const auto poses = std::ranges::count(frame.characters, frame.tick, &CharacterFrame::tick);

  const std::lock_guard lock(mutex_);
  if (resume_ && resume_->world_id == frame.world_id && frame.tick > resume_->tick)
    statistics_.dropped_frames += (frame.tick - resume_->tick - 1) / frame.interval;
  ++statistics_.frames;
  statistics_.bytes += size;
  statistics_.poses += poses;
  statistics_.events += frame.events.size();
  resume_ = std::move(resume);
  is_loading_ = !frame.loading.empty();
  if (static_cast<double>(frames_.size() + 1) * frame.interval / frame.tick_rate <= kMostWaitingSeconds)
    outbox_.AcknowledgeFrame(frame.tick);
  frames_.push_back({std::move(frame), now_, connection_.attempt()});
}

absl::Status ClientSession::EnqueueLoaded() {
  POSECAST_ASSIGN(std::optional<Frame> frame, reader_->ReadLoaded());
  if (!frame) return absl::OkStatus();
  const std::lock_guard lock(mutex_);
  is_loading_ = !frame->loading.empty();
  frames_.push_back({*std::move(frame), now_, connection_.attempt()});
  return absl::OkStatus();
}

std::optional<std::string> ClientSession::TakeMessage() {
  downloads_.ReadCache();
  v1::SubscribeRequest request;
  const std::lock_guard lock(mutex_);
  if (!connection_.is_open()) return std::nullopt;
  outbox_.Write(now_, request);
  if (connection_.is_live() && is_welcomed_) {
    downloads_.WriteRequest(request);
    if (pinger_.IsDue(measures_round_trip_, now_)) request.set_ping(pinger_.Send(now_));
  } else if (connection_.is_live()) {
    downloads_.RefuseUnrequested(
        absl::FailedPreconditionError("this server is of a release that cannot send files within a stream"));
  }
  return request.ByteSizeLong() > 0 ? std::optional(request.SerializeAsString()) : std::nullopt;
}

void ClientSession::Disconnect(const absl::Status& why) {
  const std::lock_guard lock(mutex_);
  connection_.Fail(why.ok() ? absl::UnavailableError("the connection closed") : why, now_);
}

void ClientSession::SetTime(double seconds) {
  if (!std::isfinite(seconds)) return;
  const std::lock_guard lock(mutex_);
  if (!clock_offset_) clock_offset_ = now_ - seconds;
  now_ = std::max(now_, seconds + *clock_offset_);
}

void ClientSession::PassTime(double seconds) {
  const std::lock_guard lock(mutex_);
  if (!clock_offset_ && seconds > 0) now_ += std::min(seconds, 1e6);
}

void ClientSession::SetInterest(const Interest& interest) {
  const std::lock_guard lock(mutex_);
  outbox_.SetInterest(interest);
}

absl::Status ClientSession::SetToken(const std::string& token) {
  POSECAST_ASSIGN(std::string cleaned, wire::CleanToken(token));
  const std::lock_guard lock(mutex_);
  outbox_.SetToken(std::move(cleaned));
  return absl::OkStatus();
}

void ClientSession::Reconnect() {
  const std::lock_guard lock(mutex_);
  wants_reconnection_ = true;
}

absl::Status ClientSession::status() const {
  const std::lock_guard lock(mutex_);
  return connection_.status();
}

std::vector<ClientSession::WaitingFrame> ClientSession::TakeFrames() {
  std::vector<WaitingFrame> taken;
  const std::lock_guard lock(mutex_);
  if (!frames_.empty() && frames_.back().attempt == connection_.attempt())
    outbox_.AcknowledgeFrame(frames_.back().frame.tick);
  taken.reserve(frames_.size());
  for (auto& [frame, arrived_at, attempt] : frames_) taken.push_back({std::move(frame), now_ - arrived_at});
  frames_.clear();
  return taken;
}

absl::StatusOr<std::optional<std::string>> ClientSession::Fetch(DownloadId file) {
  // The status is read first, since the file may arrive just before the stream ends.
  const absl::Status ending = status();
  POSECAST_ASSIGN(std::optional<std::string> bytes, downloads_.Fetch(file));
  if (!bytes) POSECAST_TRY(ending);
  return bytes;
}

std::optional<double> ClientSession::RoundTrip() {
  const std::lock_guard lock(mutex_);
  measures_round_trip_ = true;
  return pinger_.round_trip();
}

double ClientSession::SecondsUntilDue(double longest) const {
  const bool has_requests = downloads_.has_requests();
  const std::lock_guard lock(mutex_);
  const bool wants_ping = is_welcomed_ && pinger_.IsDue(measures_round_trip_, now_);
  if (wants_reconnection_ || (connection_.is_live() && (has_requests || wants_ping))) return 0;
  const std::optional<double> due_at = connection_.is_open() ? outbox_.due_at() : connection_.retry_at();
  return due_at ? std::clamp(*due_at - now_, 0.0, longest) : longest;
}

bool ClientSession::has_complete_frame() const {
  const std::lock_guard lock(mutex_);
  return resume_ && !is_loading_;
}

bool ClientSession::is_loading() const {
  const std::lock_guard lock(mutex_);
  return is_loading_;
}

StreamStatistics ClientSession::statistics() const {
  const uint64_t clip_bytes = downloads_.clip_bytes();
  const std::lock_guard lock(mutex_);
  StreamStatistics statistics = statistics_;
  statistics.clip_bytes = clip_bytes;
  statistics.is_connected = connection_.is_live();
  return statistics;
}

}  // namespace posecast::internal
