#include "posecast/service/udp/udp_endpoint.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include <boost/asio/post.hpp>
#include <fmt/core.h>

#include "posecast/service/transport/listener.h"

namespace posecast {
namespace {

// Each handshake takes a signature, on the thread that all the streams share.
constexpr double kHandshakesPerSecond = 200;
// A connection may keep its place in a full lobby for this long, which is time enough to be admitted.
constexpr double kLobbySeconds = 2;
constexpr int kDatagramsPerTurn = 64;  // After reading so many, the thread lets frames go out.

}  // namespace

UdpEndpoint::UdpEndpoint(Host& host, AdmissionControl& admission_control, const CredentialStore& credentials)
    : host_(host),
      admission_control_(admission_control),
      credentials_(credentials),
      handshakes_(kHandshakesPerSecond) {}

absl::Status UdpEndpoint::Open(const Address& address) {
  address_ = address;
  return BindEach(address, [this](const boost::asio::ip::address& host) {
    const boost::asio::ip::udp::endpoint endpoint(host, static_cast<uint16_t>(address_.port));
    address_.port = sockets_.emplace_back(context_, endpoint).port();
  });
}

void UdpEndpoint::StartAccepting() {
  is_accepting_ = true;
  for (UdpSocket& socket : sockets_) socket.AwaitDatagram([this, &socket] { ReadDatagrams(socket); });
  thread_ = std::thread([this] { context_.run(); });
}

void UdpEndpoint::ReadDatagrams(UdpSocket& socket) {
  std::array<char, 2 * internal::kLargestUdpPayload> buffer;
  UdpRoute route;
  for (int i = 0; i < kDatagramsPerTurn; ++i) {
    const std::optional<std::string_view> datagram = socket.Receive(buffer, route);
    if (!datagram) break;
    Dispatch(*datagram, socket, route);
  }
  socket.AwaitDatagram([this, &socket] { ReadDatagrams(socket); });
}

void UdpEndpoint::Dispatch(std::string_view datagram, UdpSocket& socket, const UdpRoute& route) {
  const auto client = clients_.find(route.peer);
  const std::optional<std::string_view> random = internal::FindClientRandom(datagram);
  if (client != clients_.end() && (!random || *random == client->second.random)) {
    const std::shared_ptr<UdpCall> call = client->second.call;
    call->Receive(datagram);
  } else if (random && is_accepting_) {
    Greet(datagram, *random, socket, route);
  }
}

void UdpEndpoint::Greet(std::string_view hello, std::string_view random, UdpSocket& socket, const UdpRoute& route) {
  const std::string peer = fmt::format("[{}]:{}", route.peer.address().to_string(), route.peer.port());
  const auto transmit = [&socket, route](std::string_view datagram) { socket.Send(datagram, route); };
  std::unique_ptr<internal::DtlsConnection> dtls =
      listener_.Listen(hello, peer, *credentials_.dtls_context(), transmit);
  if (dtls == nullptr) return;
  // The client repeats its hello, so one that is dropped here only waits.
  if (!MakeRoom()) return host_.context().metrics.CountRefusal(Limit::kConnections);
  // A router may give a new client the address and port of one that has gone.
  if (const auto earlier = clients_.find(route.peer); earlier != clients_.end()) earlier->second.call->Finish();

  dtls->Accept(transmit);
  const auto forget = [this, key = route.peer] {
    const std::lock_guard lock(mutex_);
    clients_.erase(key);
    call_finished_.notify_all();
  };
  const auto call = std::make_shared<UdpCall>(host_, admission_control_, peer, std::move(dtls), context_, forget);
  lobby_.push_back(call);
  const std::lock_guard lock(mutex_);
  clients_[route.peer] = {call, std::string(random)};
}

bool UdpEndpoint::MakeRoom() {
  const double now = Broadcast::SteadyClock();
  for (; !lobby_.empty(); lobby_.pop_front()) {
    const std::shared_ptr<UdpCall> oldest = lobby_.front().lock();
    if (oldest == nullptr || oldest->has_left_lobby()) continue;
    if (lobby_.size() < ConnectionTracker::kMaxIdle) break;
    if (now < oldest->accepted_at() + kLobbySeconds) return false;
    oldest->Finish();
  }
  return handshakes_.TryAcquire(1, now);
}

std::vector<std::shared_ptr<UdpCall>> UdpEndpoint::ListCalls() const {
  std::vector<std::shared_ptr<UdpCall>> calls;
  calls.reserve(clients_.size());
  for (const auto& [peer, client] : clients_) calls.push_back(client.call);
  return calls;
}

void UdpEndpoint::PollCalls() {
  std::vector<std::shared_ptr<UdpCall>> calls = ListCalls();
  size_t buffered = 0;
  for (const std::shared_ptr<UdpCall>& call : calls) {
    call->Poll();
    buffered += call->buffered_bytes();
  }
  // The connections that hold the most of unfinished messages are closed, until the rest are within the limit.
  if (buffered > ConnectionTracker::kMaxUntrustedBytes) std::ranges::sort(calls, {}, &UdpCall::buffered_bytes);
  for (; buffered > ConnectionTracker::kMaxUntrustedBytes; calls.pop_back()) {
    buffered -= calls.back()->buffered_bytes();
    host_.context().metrics.CountRefusal(Limit::kConnections);
    calls.back()->Finish();
  }
}

void UdpEndpoint::Poll() {
  if (!is_accepting_ || is_polling_.exchange(true)) return;
  boost::asio::post(context_, [this] {
    is_polling_ = false;
    PollCalls();
  });
}

void UdpEndpoint::Close() {
  constexpr std::chrono::milliseconds kGrace{500};
  if (!is_accepting_.exchange(false)) return;
  {
    std::unique_lock lock(mutex_);
    call_finished_.wait_for(lock, kGrace, [this] { return clients_.empty(); });
  }
  boost::asio::post(context_, [this] {
    for (const std::shared_ptr<UdpCall>& call : ListCalls()) call->Finish();
    context_.stop();
  });
  thread_.join();
  sockets_.clear();
}

size_t UdpEndpoint::size() const {
  const std::lock_guard lock(mutex_);
  return clients_.size();
}

}  // namespace posecast
