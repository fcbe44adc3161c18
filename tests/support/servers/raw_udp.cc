#include "support/servers/raw_udp.h"

#include <utility>

#include "posecast/messages/stream_messages.h"
#include "posecast/stream/broadcast.h"
#include "posecast/udp/udp.h"
#include "posecast/v1/stream.pb.h"

namespace posecast::test {

RawUdp::RawUdp(const std::string& address, const std::string& token) : link_(ConnectUdp(address, "", {}).value()) {
  while (link_->is_sending()) link_->Receive(1).value();
  v1::SubscribeRequest request;
  request.set_token(token);
  prefix_ = request.SerializeAsString();
}

void RawUdp::Exchange(double seconds, bool reads) {
  while (std::optional<std::string> datagram = channel_.TakeDatagram(Broadcast::SteadyClock())) link_->Send(*datagram);
  for (size_t next = reads ? 0 : unread_.size();; seconds = 0, ++next) {
    if (next == unread_.size()) {
      const absl::StatusOr<std::optional<std::string>> received = link_->Receive(seconds);
      closed_ = received.status();
      const std::optional<std::string> bytes = received.value_or(std::nullopt);
      if (!bytes) break;
      unread_.push_back(*bytes);
    }
    wire::Datagram datagram = wire::ReadDatagram(unread_[next]).value_or(wire::Datagram());
    if (!reads) datagram.kind = wire::Datagram::Kind::kEmpty;
    std::vector<wire::ReceivedMessage> messages;
    channel_.Receive(datagram, unread_[next].size(), Broadcast::SteadyClock(), messages).IgnoreError();
    for (wire::ReceivedMessage& message : messages) responses_.push_back(std::move(message.bytes));
  }
  if (reads) unread_.clear();
}

bool RawUdp::WriteRepeated(const std::string& part, size_t times) {
  std::string message = std::exchange(prefix_, {});
  for (; times > 0; --times) message += part;
  channel_.Send(std::move(message), /*is_ordered=*/true);
  do {
    Exchange(channel_.has_backlog() ? 0.001 : 0, /*reads=*/false);
  } while (channel_.has_backlog() && closed_.ok() && !channel_.is_broken());
  return closed_.ok() && !channel_.has_backlog();
}

std::optional<std::string> RawUdp::Read() {
  while (responses_.empty() && ending_.ok() && (closed_.ok() || !unread_.empty())) Exchange(0.005, /*reads=*/true);
  if (responses_.empty()) return std::nullopt;
  std::string response = std::move(responses_.front());
  responses_.pop_front();
  ending_ = wire::ReadEnding(response).value_or(absl::OkStatus());
  return ending_.ok() ? std::optional(std::move(response)) : std::nullopt;
}

absl::Status RawUdp::Finish() {
  while (Read()) {
  }
  link_.reset();
  return ending_.ok() ? closed_ : ending_;
}

}  // namespace posecast::test
