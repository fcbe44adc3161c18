#include "posecast/player/internal/client_session.h"

#include <algorithm>
#include <cmath>
#include <random>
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
// A move to UDP is given up if its first frame makes no progress for this long, as when only small datagrams pass.
constexpr double kMoveSeconds = 2;

absl::Status SilenceError() { return absl::UnavailableError("the server has stopped answering"); }

// Returns false for a request that only acknowledges or pings, which need not wait for one that was lost.
bool MustKeepOrder(const v1::SubscribeRequest& request) {
  return request.has_start() || request.has_interest() || request.has_download() || !request.token().empty();
}

}  // namespace

ClientSession::ClientSession(const PlayerOptions& options)
    : on_frame_(options.on_frame),
      downloads_(options.clip_cache != nullptr ? options.clip_cache : std::make_shared<ClipCache>()),
      connection_(options.reconnect_seconds),
      delivery_(options.delivery),
      outbox_(options.world, {options.interest,
                              options.encoding,
                              options.send_rate,
                              options.name,
                              {},
                              kRecipeVersion,
                              /*sliced=*/false,
                              /*morphs=*/true}) {
  if (const absl::Status status = SetToken(options.token); !status.ok()) connection_.Fail(status, now_);
  StartAttempt();
}

void ClientSession::StartAttempt() {
  outbox_.Restart(connection_.attempt(), resume_, delivery_);
  downloads_.Restart();
  reader_ = std::make_unique<FrameReader>(downloads_);
  inbox_.Clear();
  pinger_ = {};
  is_welcomed_ = false;
  udp_offer_.Close();
  progress_at_ = now_;
  channel_.reset();
  if (delivery_ == Delivery::kDatagrams) channel_.emplace(wire::DatagramChannel::End::kClient, std::random_device()());
}

void ClientSession::ChangeConnection(Delivery delivery) {
  const std::lock_guard lock(mutex_);
  delivery_ = delivery;
  if (!connection_.is_open()) return;
  if (outbox_.has_started()) connection_.Move(now_);
  StartAttempt();
}

std::optional<std::string> ClientSession::TakeUdpOffer() {
  const std::lock_guard lock(mutex_);
  return connection_.is_live() ? udp_offer_.Take(now_) : std::nullopt;
}

ConnectionAction ClientSession::Poll() {
  downloads_.ReadCache();
  if (const absl::Status status = EnqueueLoaded(); !status.ok()) Disconnect(status);

  const std::lock_guard lock(mutex_);
  if (std::exchange(wants_reconnection_, false))
    connection_.Fail(absl::UnavailableError("the client dropped the connection"), now_);
  if (connection_.is_open() && IsSilent()) {
    if (channel_) udp_offer_.NoteFailure(now_);
    connection_.Fail(SilenceError(), now_);
  }
  const uint32_t attempt = connection_.attempt();
  const ConnectionAction action = connection_.Poll(now_);
  if (connection_.attempt() != attempt) StartAttempt();
  return action;
}

bool ClientSession::IsSilent() const {
  if (channel_ && connection_.is_moving()) return now_ > progress_at_ + kMoveSeconds;
  // A relay may be slow to give its first answer, so unanswered probes count only where there has been an answer.
  return pinger_.IsDead(now_) || (channel_ && channel_->is_broken() && channel_->has_heard());
}

absl::Status ClientSession::CheckSilence() const {
  const std::lock_guard lock(mutex_);
  return IsSilent() ? SilenceError() : absl::OkStatus();
}

void ClientSession::Receive(std::string_view message) {
  absl::Status status = Unpack(message);
  while (status.ok()) {
    const std::optional<Inbox::Item> item = inbox_.Take(/*only_files=*/is_in_on_frame_);
    if (!item) return;
    status = item->response != nullptr ? Handle(*item->response, item->size) : HandleSlice(item->slice);
  }
  inbox_.Clear();
  Disconnect(status);
}

absl::Status ClientSession::Unpack(std::string_view message) {
  if (delivery_ == Delivery::kReliable) return inbox_.AddResponse(message);
  std::vector<wire::ReceivedMessage> messages;
  if (const std::optional<wire::Datagram> datagram = wire::ReadDatagram(message)) {
    const std::lock_guard lock(mutex_);
    if (!channel_ || !connection_.is_open()) return absl::OkStatus();
    const uint64_t segments = channel_->received_segments();
    POSECAST_TRY(channel_->Receive(*datagram, message.size(), now_, messages));
    if (channel_->received_segments() > segments) progress_at_ = now_;
  }
  for (auto& [bytes, is_ordered] : messages) {
    if (is_ordered) {
      POSECAST_TRY(inbox_.AddResponse(bytes));
    } else {
      inbox_.AddSlice(std::move(bytes));
    }
  }
  return absl::OkStatus();
}

absl::Status ClientSession::HandleSlice(const std::string& slice) {
  POSECAST_ASSIGN(const uint64_t tick, reader_->DecodeSlice(slice));
  const std::vector<EarlyPoses::Pose> poses = reader_->TakeEarlyPoses();
  const std::lock_guard lock(mutex_);
  statistics_.bytes += slice.size();
  if (!connection_.is_live() || !resume_) return absl::OkStatus();
  early_poses_.insert(early_poses_.end(), poses.begin(), poses.end());
  has_new_early_poses_ |= !poses.empty();
  // The server must not stop sending while a lost datagram holds the frames up, so those that have begun count.
  if (channel_ && channel_->has_gap() && HasRoomFor(static_cast<double>(tick - resume_->tick) / interval_))
    outbox_.AcknowledgeFrame(tick);
  return absl::OkStatus();
}

bool ClientSession::HasRoomFor(double frames) const {
  return (static_cast<double>(frames_.size()) + frames) * interval_ / tick_rate_ <= kMostWaitingSeconds;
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
    if (resume_ && !connection_.is_moving()) ++statistics_.reconnections;
    connection_.GoLive();
    early_poses_.clear();
    if (!channel_) udp_offer_.Open(response.welcome().udp_address(), now_);
  }
  pinger_.Heard(response.pong(), now_);
  return true;
}

void ClientSession::Enqueue(Frame frame, size_t size) {
  Resume resume = frame.ToResume();
  const auto poses = std::ranges::count(frame.characters, frame.tick, &CharacterFrame::tick);
  const std::vector<EarlyPoses::Pose> early_poses = reader_->TakeEarlyPoses();

  const std::lock_guard lock(mutex_);
  if (resume_ && resume_->world_id == frame.world_id && frame.tick > resume_->tick)
    statistics_.dropped_frames += (frame.tick - resume_->tick - 1) / frame.interval;
  ++statistics_.frames;
  statistics_.bytes += size;
  statistics_.poses += poses;
  statistics_.events += frame.events.size();
  resume_ = std::move(resume);
  is_loading_ = !frame.loading.empty();
  interval_ = frame.interval;
  tick_rate_ = frame.tick_rate;
  if (HasRoomFor(1)) outbox_.AcknowledgeFrame(frame.tick);
  std::erase_if(early_poses_, [&](const EarlyPoses::Pose& pose) { return pose->tick <= frame.tick; });
  early_poses_.insert(early_poses_.end(), early_poses.begin(), early_poses.end());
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
  if (!channel_ || !channel_->has_backlog()) WriteRequest(request);
  const bool has_request = request.ByteSizeLong() > 0;
  if (!channel_) return has_request ? std::optional(request.SerializeAsString()) : std::nullopt;
  if (has_request) channel_->Send(request.SerializeAsString(), MustKeepOrder(request));
  return channel_->TakeDatagram(now_);
}

void ClientSession::WriteRequest(v1::SubscribeRequest& request) {
  outbox_.Write(now_, request);
  if (connection_.is_live() && is_welcomed_) {
    downloads_.WriteRequest(request);
    if (pinger_.IsDue(measures_round_trip_, now_)) request.set_ping(pinger_.Send(now_));
  } else if (connection_.is_live()) {
    downloads_.RefuseUnrequested(
        absl::FailedPreconditionError("this server is of a release that cannot send files within a stream"));
  }
}

void ClientSession::Disconnect(const absl::Status& why) {
  const std::lock_guard lock(mutex_);
  if (connection_.is_moving()) udp_offer_.NoteFailure(now_);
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

ClientSession::Arrivals ClientSession::TakeArrivals() {
  Arrivals taken;
  const std::lock_guard lock(mutex_);
  if (!frames_.empty() && frames_.back().attempt == connection_.attempt())
    outbox_.AcknowledgeFrame(frames_.back().frame.tick);
  if (std::exchange(has_new_early_poses_, false) || !frames_.empty()) taken.early_poses = early_poses_;
  taken.frames.reserve(frames_.size());
  for (auto& [frame, arrived_at, attempt] : frames_) taken.frames.push_back({std::move(frame), now_ - arrived_at});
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
  const auto until = [&](std::optional<double> time) {
    return time ? std::clamp(*time - now_, 0.0, longest) : longest;
  };
  if (wants_reconnection_) return 0;
  if (!connection_.is_open()) return until(connection_.retry_at());
  const double request = connection_.is_live() && (has_requests || wants_ping) ? 0 : until(outbox_.due_at());
  if (!channel_) return request;
  return std::min(until(channel_->due_at()), channel_->has_backlog() ? longest : request);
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
  statistics.is_connected = connection_.is_live() || connection_.is_moving();
  statistics.delivery = delivery_;
  return statistics;
}

}  // namespace posecast::internal
