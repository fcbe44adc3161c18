#include "harness/proxy.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <deque>
#include <list>
#include <system_error>
#include <vector>

#include <arpa/inet.h>
#include <netinet/tcp.h>

namespace posecast::test {
namespace {

sockaddr_in Loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

// One direction of a connection. It owns the socket that it reads.
class Pipe {
 public:
  Pipe(int from, int to, const ArrivalClock& delay) : from_(from), to_(to), delay_(delay) {
    const int on = 1;
    setsockopt(from, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() { close(from_); }

  // Returns the poll() entry that waits for more input. poll() ignores it once the input has ended.
  pollfd waits_for() const { return {has_ended_ ? -1 : from_, POLLIN}; }
  // Returns whether the input has ended, and all of it has been forwarded.
  bool is_done() const { return has_ended_ && chunks_.empty(); }

  // Reads any new input, and forwards the bytes whose delay has passed by `now`. Returns how many bytes it sent.
  size_t Pump(double now) {
    std::array<char, 1 << 16> buffer;
    const ssize_t got = recv(from_, buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (got > 0) chunks_.push_back({delay_.ArrivalOf(now), std::string(buffer.data(), got)});
    has_ended_ |= got == 0 || (got < 0 && errno != EAGAIN);

    size_t delivered = 0;
    while (!chunks_.empty() && chunks_.front().due <= now) {
      std::string& bytes = chunks_.front().bytes;
      const ssize_t put = send(to_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      if (put < 0 && errno == EAGAIN) break;
      delivered += std::max<ssize_t>(put, 0);
      if (put < 0 || bytes.erase(0, put).empty()) chunks_.pop_front();
    }
    return delivered;
  }

 private:
  // Bytes that have been read, and the time at which to forward them.
  struct Chunk {
    double due;
    std::string bytes;
  };

  int from_;
  int to_;
  ArrivalClock delay_;
  std::deque<Chunk> chunks_;
  bool has_ended_ = false;
};

// One proxied connection. `up` carries bytes from the client to the server, and `down` carries them back.
struct Connection {
  Connection(int client, int server, const NetworkConditions& link)
      : up(client, server, {link, 1}), down(server, client, {link, 2}) {}

  Pipe up;
  Pipe down;
};

// Accepts a client if one is waiting, and connects it to the target.
void Accept(int listener, int target_port, const NetworkConditions& link, std::list<Connection>& connections) {
  const int client = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
  if (client < 0) return;
  const int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  connections.emplace_back(client, server, link);
  const sockaddr_in target = Loopback(target_port);
  if (server < 0 || connect(server, reinterpret_cast<const sockaddr*>(&target), sizeof(target)) != 0)
    connections.pop_back();
}

}  // namespace

Proxy::Proxy(const std::string& target, const NetworkConditions& link)
    : link_(link),
      target_port_(std::stoi(target.substr(target.rfind(':') + 1))),
      listener_(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
  sockaddr_in own = Loopback(0);
  auto* name = reinterpret_cast<sockaddr*>(&own);
  socklen_t size = sizeof(own);
  if (listener_ < 0 || bind(listener_, name, size) != 0 || listen(listener_, 16) != 0 ||
      getsockname(listener_, name, &size) != 0)
    throw std::system_error(errno, std::generic_category(), "the proxy cannot listen");
  address_ = "127.0.0.1:" + std::to_string(ntohs(own.sin_port));
  thread_ = std::thread([this] { Run(); });
}

Proxy::~Proxy() {
  must_stop_ = true;
  thread_.join();
  close(listener_);
}

void Proxy::Cut() {
  must_cut_ = true;
  must_cut_.wait(true);
}

void Proxy::Run() {
  const auto start = std::chrono::steady_clock::now();
  std::list<Connection> connections;
  std::vector<pollfd> waits;
  while (!must_stop_) {
    poll(waits.data(), waits.size(), /*milliseconds*/ 1);
    waits.clear();
    if (must_cut_) {
      connections.clear();
      must_cut_ = false;
      must_cut_.notify_all();
    }
    if (is_frozen_) continue;

    Accept(listener_, target_port_, link_, connections);
    const double now = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    for (auto& [up, down] : connections) {
      bytes_ += up.Pump(now) + down.Pump(now);
      waits.insert(waits.end(), {up.waits_for(), down.waits_for()});
    }
    std::erase_if(connections, [](const Connection& each) { return each.up.is_done() || each.down.is_done(); });
  }
}

}  // namespace posecast::test
