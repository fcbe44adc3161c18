#include "harness/udp_proxy.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cmath>
#include <system_error>

#include <arpa/inet.h>

namespace posecast::test {
namespace {

sockaddr_in LoopbackPort(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

double ProxyClock() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void AwaitInput(std::vector<pollfd> sockets, double seconds) {
  const timespec timeout{static_cast<time_t>(seconds), static_cast<int64_t>(std::fmod(seconds, 1) * 1e9)};
  ppoll(sockets.data(), sockets.size(), &timeout, nullptr);
}

}  // namespace

LoopbackSocket::LoopbackSocket() : descriptor_(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address = LoopbackPort(0);
  socklen_t size = sizeof(address);
  const int buffer_bytes = 4 << 20;
  setsockopt(descriptor_, SOL_SOCKET, SO_RCVBUF, &buffer_bytes, sizeof(buffer_bytes));
  if (bind(descriptor_, reinterpret_cast<sockaddr*>(&address), size) != 0 ||
      getsockname(descriptor_, reinterpret_cast<sockaddr*>(&address), &size) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot bind a UDP socket");
  port_ = ntohs(address.sin_port);
}

LoopbackSocket::~LoopbackSocket() { close(descriptor_); }

void LoopbackSocket::Send(std::string_view datagram, int port) const {
  const sockaddr_in to = LoopbackPort(port);
  sendto(descriptor_, datagram.data(), datagram.size(), 0, reinterpret_cast<const sockaddr*>(&to), sizeof(to));
}

std::optional<std::pair<std::string, int>> LoopbackSocket::Receive(double seconds) const {
  if (seconds > 0) AwaitInput({{descriptor_, POLLIN}}, seconds);
  std::array<char, 1 << 16> buffer;
  sockaddr_in from{};
  socklen_t size = sizeof(from);
  const ssize_t got =
      recvfrom(descriptor_, buffer.data(), buffer.size(), MSG_DONTWAIT, reinterpret_cast<sockaddr*>(&from), &size);
  if (got < 0) return std::nullopt;
  return std::pair(std::string(buffer.data(), got), int{ntohs(from.sin_port)});
}

UdpProxy::UdpProxy(const LossyConditions& conditions, uint32_t seed)
    : conditions_(conditions), seed_(1000 * seed), thread_([this] { Run(); }) {}

UdpProxy::~UdpProxy() {
  must_stop_ = true;
  thread_.join();
}

void UdpProxy::SetConditions(const LossyConditions& conditions) {
  const std::lock_guard lock(mutex_);
  conditions_ = conditions;
  for (auto& [port, client] : clients_) client.up.conditions = client.down.conditions = conditions;
}

void UdpProxy::ChangeAddress() {
  const std::lock_guard lock(mutex_);
  for (auto& [port, client] : clients_)
    abandoned_.push_back(std::exchange(client.upstream, std::make_unique<LoopbackSocket>()));
}

void UdpProxy::Forge(const std::string& datagram) {
  const std::lock_guard lock(mutex_);
  for (const auto& [port, client] : clients_) {
    client.upstream->Send(datagram, target_port_);
    listener_.Send(datagram, port);
  }
}

uint64_t UdpProxy::bytes() const {
  const std::lock_guard lock(mutex_);
  uint64_t total = 0;
  for (const auto& [port, client] : clients_) total += client.up.sent_bytes + client.down.sent_bytes;
  return total;
}

size_t UdpProxy::largest_datagram() const {
  const std::lock_guard lock(mutex_);
  size_t largest = 0;
  for (const auto& [port, client] : clients_) largest = std::max({largest, client.up.largest, client.down.largest});
  return largest;
}

double UdpProxy::Forward(double now) {
  while (const auto received = listener_.Receive(0)) {
    const auto& [datagram, port] = *received;
    if (!clients_.contains(port)) {
      seed_ += 2;
      clients_.emplace(port,
                       Client{std::make_unique<LoopbackSocket>(), {conditions_, seed_}, {conditions_, seed_ + 1}});
    }
    clients_.at(port).up.Send(datagram, now);
  }
  double next = now + 0.01;
  for (auto& [port, client] : clients_) {
    while (const auto received = client.upstream->Receive(0)) client.down.Send(received->first, now);
    while (const std::optional<std::string> datagram = client.up.Take(now))
      client.upstream->Send(*datagram, target_port_);
    while (const std::optional<std::string> datagram = client.down.Take(now)) listener_.Send(*datagram, port);
    next = client.up.NextArrival(client.down.NextArrival(next));
  }
  return next;
}

void UdpProxy::Run() {
  while (!must_stop_) {
    std::unique_lock lock(mutex_);
    const double next = Forward(ProxyClock());
    std::vector<pollfd> sockets = {{listener_.descriptor(), POLLIN}};
    for (const auto& [port, client] : clients_) sockets.push_back({client.upstream->descriptor(), POLLIN});
    lock.unlock();
    AwaitInput(std::move(sockets), std::max(next - ProxyClock(), 0.0));
  }
}

}  // namespace posecast::test
