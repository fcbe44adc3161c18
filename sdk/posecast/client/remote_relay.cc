#include "posecast/client/remote_relay.h"

#include <algorithm>
#include <chrono>
#include <random>
#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/client/internal/ejection_notices.h"
#include "posecast/client/internal/security.h"
#include "posecast/datagram/datagram_responder.h"
#include "posecast/messages/call_metadata.h"
#include "posecast/messages/converters.h"
#include "posecast/messages/stream_messages.h"
#include "posecast/v1/stream.pb.h"

namespace posecast {
namespace {

// A player may start a stream this often on average, and kStartBurstSeconds' worth at once. Each start is a connection.
constexpr double kSecondsPerStart = 0.5;
constexpr double kStartBurstSeconds = 5;
// A player that sends more than this many bytes while the server takes none is cut off.
constexpr size_t kMostUnsentBytes = 4 * wire::kLargestViewerMessage;

double SteadySeconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

RemoteRelay::RemoteRelay(std::string address, RemoteRelayOptions options)
    : address_(std::move(address)),
      options_(std::move(options)),
      ejection_(internal::EjectionNotice::Await({address_, options_.world, options_.name})),
      datagrams_(options_.delivery == Delivery::kDatagrams ? std::make_unique<wire::DatagramResponder>() : nullptr),
      id_(uint64_t{std::random_device()()} << 32 | std::random_device()()),
      opened_at_(SteadySeconds()) {}
RemoteRelay::RemoteRelay(RemoteRelay&& other) noexcept = default;
RemoteRelay& RemoteRelay::operator=(RemoteRelay&& other) noexcept = default;
RemoteRelay::~RemoteRelay() = default;

void RemoteRelay::Receive(std::string_view message) {
  if (datagrams_ == nullptr) return ReceiveRequest(message);
  const auto handle = [this](std::string_view request) { ReceiveRequest(request); };
  if (const absl::Status status = datagrams_->Receive(message, SteadySeconds(), handle); !status.ok()) End(status);
}

std::optional<std::string> RemoteRelay::TakeMessage() {
  const auto take = [this] { return TakeResponse(); };
  return datagrams_ != nullptr ? datagrams_->TakeDatagram(SteadySeconds(), take) : take();
}

void RemoteRelay::ReceiveRequest(std::string_view message) {
  CheckEjection();
  if (!ban_.ok()) return End(ban_);
  v1::SubscribeRequest request;
  if (message.size() > wire::kLargestViewerMessage ||
      !request.ParseFromArray(message.data(), static_cast<int>(message.size())))
    return End(absl::InvalidArgumentError("this is not a SubscribeRequest of at most 1 MiB"));

  request.clear_token();
  if (request.has_start()) {
    const double now = SteadySeconds();
    if (next_start_at_ > now + kStartBurstSeconds) return End(absl::UnavailableError("streams are started too often"));
    next_start_at_ = std::max(next_start_at_, now) + kSecondsPerStart;
    request.mutable_start()->set_world(options_.world);
    request.mutable_start()->set_name(options_.name);
    request.mutable_start()->mutable_relay()->set_id(id_);
    request.mutable_start()->mutable_relay()->set_age(now - opened_at_);
    absl::StatusOr<std::unique_ptr<Link>> link = ConnectGrpc(address_, options_.world, options_.credentials);
    if (!link.ok()) return End(link.status());
    link_ = *std::move(link);
    ending_.reset();
  }
  if (link_ == nullptr) return;
  unsent_bytes_ = link_->is_sending() ? unsent_bytes_ + message.size() + sizeof(std::string) : 0;
  if (unsent_bytes_ > kMostUnsentBytes) return End(absl::UnavailableError("the server takes no messages"));
  link_->Send(request.SerializeAsString());
}

std::optional<std::string> RemoteRelay::TakeResponse() {
  CheckEjection();
  if (link_ != nullptr) {
    absl::StatusOr<std::optional<std::string>> message = link_->Receive(0);
    if (!message.ok()) {
      End(message.status());
    } else if (const std::optional<std::string>& bytes = *message; !bytes) {
      return std::nullopt;
    } else if (const std::optional<absl::Status> why = wire::ReadEnding(*bytes)) {
      End(*why);
    } else {
      return *std::move(message);
    }
  }
  return std::exchange(ending_, std::nullopt);
}

absl::Status RemoteRelay::SetToken(const std::string& token) {
  Credentials renewed = options_.credentials;
  renewed.token = token;
  v1::SubscribeRequest request;
  POSECAST_ASSIGN(*request.mutable_token(), internal::TokenFor(address_, renewed));
  options_.credentials = std::move(renewed);
  if (link_ != nullptr) link_->Send(request.SerializeAsString());
  return absl::OkStatus();
}

void RemoteRelay::CheckEjection() {
  if (ban_.ok() && !ejection_->status().ok()) End(ejection_->status());
}

void RemoteRelay::End(const absl::Status& why) {
  link_.reset();
  ending_ = wire::WriteEnding(why);
  if (absl::IsPermissionDenied(why) || absl::IsInvalidArgument(why)) ban_ = why;
}

}  // namespace posecast
