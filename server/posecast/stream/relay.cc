#include "posecast/stream/relay.h"

#include <chrono>
#include <deque>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/rate_limiter.h"
#include "posecast/datagram/datagram_responder.h"
#include "posecast/messages/call_metadata.h"
#include "posecast/messages/stream_messages.h"
#include "posecast/stream/publisher.h"
#include "posecast/stream/session/subscriber_session.h"
#include "posecast/v1/stream.pb.h"

namespace posecast {
namespace relay_internal {

constexpr double kRelayedStartsPerSecond = 20;
constexpr double kRelayedDownloadBytesPerSecond = 8 << 20;

// The identity and the rate limits of a relayed player, which last from one of its streams to the next.
struct RelayedPlayer {
  Broadcast& broadcast;
  std::string name;
  Ticket ticket;
  RateLimiter starts{kRelayedStartsPerSecond};
  RateLimiter messages{SubscriberSession::kViewerMessagesPerSecond};
  RateLimiter download_bytes{kRelayedDownloadBytesPerSecond};
};

// A session that calls its world's broadcast directly.
class RelayedSession final : public SubscriberSession {
 public:
  RelayedSession(std::weak_ptr<MessageSink> transport, RelayedPlayer& player)
      : SubscriberSession(std::move(transport)), player_(player) {}

 private:
  bool is_viewer() const override { return true; }

  absl::Status ChargeMessages(double messages) override {
    if (player_.messages.TryAcquire(messages, now())) return absl::OkStatus();
    return absl::ResourceExhaustedError(
        fmt::format("a viewer may send {:g} messages, or KiB, a second", kViewerMessagesPerSecond));
  }

  bool ChargeDownload(size_t bytes) override {
    return player_.download_bytes.TryAcquire(static_cast<double>(bytes), now());
  }

  absl::StatusOr<std::shared_ptr<const std::string>> FindFile(DownloadId file) override {
    return player_.broadcast.publisher().FindFile(file);
  }

  double now() const override { return player_.broadcast.publisher().now(); }

  absl::Status Subscribe(const std::string& /*world*/, Subscription subscription) override {
    if (!player_.starts.TryAcquire(1, now())) return absl::UnavailableError("streams are started too often");
    subscription.name = player_.name;
    player_.broadcast.Add(shared_from_this(), std::move(subscription), player_.ticket);
    return absl::OkStatus();
  }

  absl::Status Apply(Update update) override {
    if (update.interest) player_.broadcast.SetInterest(*this, *std::move(update.interest));
    if (update.link_rate) player_.broadcast.publisher().SetLinkRate(*this, *update.link_rate);
    if (update.acknowledged_tick) player_.broadcast.Acknowledge(*this, *update.acknowledged_tick);
    return absl::OkStatus();
  }

  RelayedPlayer& player_;
};

// The messages of one stream that wait for the game to take them.
class RelayQueue final : public MessageSink {
 public:
  void SendFrame(std::string head, std::string frame) override { SendReply(std::move(head) + frame); }
  void SendReply(std::string response) override {
    if (!has_ended) messages.push_back(std::move(response));
  }
  void EndStream(absl::Status why) override {
    SendReply(wire::WriteEnding(why));
    has_ended = true;
  }
  size_t unsent() const override { return messages.size(); }

  std::deque<std::string> messages;
  bool has_ended = false;
};

// Returns a ticket that is issued now. An ejection bans the relays that exist, and not those that are made after it.
Ticket NewRelayTicket() {
  const double now = std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
  return {.viewer = TokenStamp{NewWorldId(), now, now}};
}

}  // namespace relay_internal

// A player's connection, which carries one stream after another. Each `start` from the player replaces the stream.
class Relay::Channel {
 public:
  Channel(Broadcast& broadcast, std::string name)
      : player_{broadcast, std::move(name), relay_internal::NewRelayTicket()} {}
  ~Channel() { End(absl::CancelledError()); }

  void Receive(std::string_view message) {
    if (is_shut_) return;
    v1::SubscribeRequest request;
    if (message.size() > wire::kLargestViewerMessage ||
        !request.ParseFromArray(message.data(), static_cast<int>(message.size()))) {
      is_shut_ = true;
      return End(absl::InvalidArgumentError("this is not a SubscribeRequest of at most 1 MiB"));
    }
    if (request.has_start()) {
      End(absl::CancelledError());
      queue_ = std::make_shared<relay_internal::RelayQueue>();
      session_ = std::make_shared<relay_internal::RelayedSession>(queue_, player_);
    }
    if (session_ == nullptr || queue_->has_ended) return;
    if (const absl::Status status = session_->Handle(request, message.size()); !status.ok()) End(status);
  }

  std::optional<std::string> TakeMessage() {
    if (queue_->messages.empty() && session_ != nullptr && !queue_->has_ended) {
      player_.broadcast.publisher().SendDeferred();
      session_->SendFiles();
    }
    if (queue_->messages.empty()) return std::nullopt;
    std::string message = std::move(queue_->messages.front());
    queue_->messages.pop_front();
    return message;
  }

  double now() const { return player_.broadcast.publisher().now(); }

  // Ends the present stream with `why`, if it has not ended.
  void End(const absl::Status& why) {
    if (session_ != nullptr) player_.broadcast.Remove(*session_, why);
    queue_->EndStream(why);
  }

 private:
  relay_internal::RelayedPlayer player_;
  std::shared_ptr<relay_internal::RelayQueue> queue_ = std::make_shared<relay_internal::RelayQueue>();
  std::shared_ptr<relay_internal::RelayedSession> session_;  // Null until the first `start`.
  bool is_shut_ = false;  // Whether the player has sent something that is not a request.
};

Relay::Relay(Broadcast& broadcast, std::string name, Delivery delivery)
    : channel_(std::make_unique<Channel>(broadcast, std::move(name))),
      datagrams_(delivery == Delivery::kDatagrams ? std::make_unique<wire::DatagramResponder>() : nullptr) {}
Relay::Relay(Relay&& other) noexcept = default;
Relay& Relay::operator=(Relay&& other) noexcept = default;
Relay::~Relay() = default;

void Relay::Receive(std::string_view message) {
  if (datagrams_ == nullptr) return channel_->Receive(message);
  const auto handle = [this](std::string_view request) { channel_->Receive(request); };
  if (const absl::Status status = datagrams_->Receive(message, channel_->now(), handle); !status.ok())
    channel_->End(status);
}

std::optional<std::string> Relay::TakeMessage() {
  const auto take = [this] { return channel_->TakeMessage(); };
  return datagrams_ != nullptr ? datagrams_->TakeDatagram(channel_->now(), take) : take();
}

}  // namespace posecast
