#include "posecast/client/internal/receiver.h"

#include <algorithm>
#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/client/internal/security.h"
#include "posecast/playback/clip_cache.h"
#include "posecast/player/internal/client_session.h"
#include "posecast/v1/stream.pb.h"

namespace posecast::internal {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr double kLongestSleep = 0.5;  // The thread polls the player at least this often, in seconds.

PlayerOptions PlayerOptionsOf(const StreamOptions& options) {
  return {options.world,
          options.interest,
          options.encoding,
          options.send_rate,
          options.name,
          options.playback,
          options.reconnect_seconds,
          options.credentials.token,
          OpenClipCache(options.clip_cache),
          options.on_frame};
}

}  // namespace

Receiver::Receiver(std::string address, const StreamOptions& options)
    : address_(std::move(address)),
      world_(options.world),
      connector_(options.transport ? options.transport : ConnectGrpc),
      player_(PlayerOptionsOf(options)),
      credentials_(options.credentials),
      thread_([this] { Run(); }) {}

Receiver::~Receiver() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
    if (link_ != nullptr) link_->Wake();
  }
  wake_.notify_all();
  thread_.join();
}

void Receiver::SetTime() { player_.SetTime(Seconds(std::chrono::steady_clock::now().time_since_epoch()).count()); }

void Receiver::Flush() {
  if (player_.session().SecondsUntilDue(kLongestSleep) == kLongestSleep) return;
  const std::lock_guard lock(mutex_);
  if (link_ != nullptr) link_->Wake();
}

absl::Status Receiver::SetToken(const std::string& token) {
  {
    const std::lock_guard lock(mutex_);
    Credentials renewed = credentials_;
    renewed.token = token;
    POSECAST_TRY(TokenFor(address_, renewed).status());
    POSECAST_TRY(player_.SetToken(token));
    credentials_.token = token;
  }
  Flush();
  return absl::OkStatus();
}

void Receiver::Run() {
  for (bool is_over = false; !is_over;) {
    SetTime();
    Perform(player_.Poll());
    std::unique_lock lock(mutex_);
    ++rounds_;
    is_over = is_stopping_ || (link_ == nullptr && !player_.status().ok());
    lock.unlock();
    progress_.notify_all();
    if (is_over) break;

    absl::StatusOr<std::optional<std::string>> message = Exchange();
    SetTime();
    if (!message.ok()) {
      player_.Disconnected(message.status());
    } else if (const std::optional<std::string>& bytes = *message) {
      player_.Receive(*bytes);
    }
    for (; !postponed_.empty(); postponed_.pop_front()) player_.Receive(postponed_.front());
  }
  Perform(ConnectionAction::kClose);
}

void Receiver::Perform(ConnectionAction action) {
  if (action == ConnectionAction::kNone) return;
  std::unique_lock lock(mutex_);
  std::unique_ptr<Link> link = std::move(link_);
  const Credentials credentials = credentials_;
  // A link's destructor blocks, so it must not run under the lock.
  lock.unlock();
  link.reset();
  if (action != ConnectionAction::kConnect) return;

  absl::StatusOr<std::unique_ptr<Link>> opened = connector_(address_, world_, credentials);
  if (!opened.ok()) return player_.Disconnected(opened.status());
  lock.lock();
  link_ = *std::move(opened);
}

absl::StatusOr<std::optional<std::string>> Receiver::Exchange() {
  if (link_ == nullptr) {
    std::unique_lock lock(mutex_);
    wake_.wait_for(lock, Seconds(player_.session().SecondsUntilDue(kLongestSleep)), [this] { return is_stopping_; });
    return std::nullopt;
  }
  // While the link is busy, the player merges what it has to say into one message.
  if (link_->is_sending()) return link_->Receive(kLongestSleep);
  if (std::optional<std::string> message = player_.TakeMessage()) link_->Send(*std::move(message));
  return link_->Receive(player_.session().SecondsUntilDue(kLongestSleep));
}

absl::Status Receiver::ReceiveFilesUntil(absl::FunctionRef<bool()> is_done) {
  while (!is_done()) {
    if (const std::lock_guard lock(mutex_); is_stopping_) return absl::CancelledError();
    POSECAST_ASSIGN(std::optional<std::string> message, Exchange());
    if (!message) continue;
    v1::SubscribeResponse response;
    if (response.ParseFromString(*message) && !response.chunks().empty()) {
      player_.Receive(*message);
    } else {
      postponed_.push_back(*std::move(message));
    }
  }
  return absl::OkStatus();
}

absl::Status Receiver::WaitUntil(absl::FunctionRef<bool()> is_done, double seconds) {
  if (std::this_thread::get_id() == thread_.get_id()) return ReceiveFilesUntil(is_done);
  auto deadline = std::chrono::steady_clock::now() + Seconds(seconds);
  std::unique_lock lock(mutex_);
  while (true) {
    const uint64_t rounds = rounds_;
    lock.unlock();
    // The status is read first, since a last frame may come just before the stream ends.
    const absl::Status status = player_.status();
    SetTime();
    const bool is_finished = is_done();
    Flush();
    if (is_finished) return absl::OkStatus();
    POSECAST_TRY(status);
    if (std::chrono::steady_clock::now() >= deadline) {
      if (!player_.session().is_loading())
        return absl::DeadlineExceededError("no frame came from " + address_ + " in time");
      deadline += Seconds(kLongestSleep);
    }
    lock.lock();
    progress_.wait_until(lock, deadline, [&] { return rounds_ != rounds; });
  }
}

}  // namespace posecast::internal
