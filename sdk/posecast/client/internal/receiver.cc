#include "posecast/client/internal/receiver.h"

#include <algorithm>
#include <utility>

#include <absl/strings/strip.h>

#include "posecast/base/status_macros.h"
#include "posecast/client/internal/security.h"
#include "posecast/playback/clip_cache.h"
#include "posecast/player/internal/client_session.h"

namespace posecast::internal {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr double kLongestSleep = 0.5;         // The thread polls the player at least this often, in seconds.
constexpr double kUpgradePollSeconds = 0.01;  // It polls a link to the UDP port this often while that is connecting.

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
      upgrade_(options.upgrade),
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
    if (upgrade_ && link_ != nullptr) Upgrade();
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
  }
  Perform(ConnectionAction::kClose);
}

void Receiver::Perform(ConnectionAction action) {
  if (action == ConnectionAction::kNone) return;
  candidate_.reset();
  ReplaceLink(nullptr);
  if (action != ConnectionAction::kConnect) return;
  absl::StatusOr<std::unique_ptr<Link>> opened = connector_(address_, world_, credentials());
  opened.ok() ? ReplaceLink(*std::move(opened)) : player_.Disconnected(opened.status());
}

Credentials Receiver::credentials() {
  const std::lock_guard lock(mutex_);
  return credentials_;
}

void Receiver::ReplaceLink(std::unique_ptr<Link> link) {
  if (link != nullptr) player_.ChangeConnection(link->delivery());
  // A link's destructor blocks, so the old one is destroyed after the lock has been released.
  const std::lock_guard lock(mutex_);
  link_.swap(link);
}

std::unique_ptr<Link> Receiver::ConnectToOffer(const std::string& offer) {
  // An address of gRPC's may name its resolver, and leave out its port.
  std::string target(absl::StripPrefix(address_, "dns:///"));
  if (!SplitAddress(target).ok()) target += ":443";
  const absl::StatusOr<HostAndPort> server = SplitAddress(target);
  if (!server.ok()) return nullptr;
  const std::string address = offer.starts_with(':') ? target.substr(0, target.rfind(':')) + offer : offer;

  Credentials trusted = credentials();
  if (UsesTls(trusted).value_or(false)) {
    // The UDP port must prove that it is the server which was asked for, whatever address it has.
    if (trusted.server_name.empty()) trusted.server_name = server->host;
  } else if (IsLoopback(address_) && !IsLoopback(address)) {
    // SetToken() takes a token without TLS for such a stream, so the stream must stay on this machine.
    return nullptr;
  }
  return upgrade_(address, world_, trusted).value_or(nullptr);
}

void Receiver::Upgrade() {
  if (const std::optional<std::string> offer = player_.TakeUdpOffer()) candidate_ = ConnectToOffer(*offer);
  if (candidate_ == nullptr) return;
  if (!candidate_->Receive(0).ok()) return candidate_.reset();
  if (!candidate_->is_sending()) ReplaceLink(std::move(candidate_));
}

absl::StatusOr<std::optional<std::string>> Receiver::Exchange() {
  if (link_ == nullptr) {
    std::unique_lock lock(mutex_);
    wake_.wait_for(lock, Seconds(player_.session().SecondsUntilDue(kLongestSleep)), [this] { return is_stopping_; });
    return std::nullopt;
  }
  // While the link is busy, the player merges what it has to say into one message.
  const double longest = candidate_ != nullptr ? kUpgradePollSeconds : kLongestSleep;
  if (link_->is_sending()) return link_->Receive(longest);
  if (std::optional<std::string> message = player_.TakeMessage()) link_->Send(*std::move(message));
  return link_->Receive(player_.session().SecondsUntilDue(longest));
}

absl::Status Receiver::ReceiveFilesUntil(absl::FunctionRef<bool()> is_done) {
  while (!is_done()) {
    if (const std::lock_guard lock(mutex_); is_stopping_) return absl::CancelledError();
    POSECAST_ASSIGN(const std::optional<std::string> message, Exchange());
    SetTime();
    if (message) player_.Receive(*message);
    if (!message) POSECAST_TRY(player_.session().CheckSilence());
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
