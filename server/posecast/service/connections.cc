#include "posecast/service/connections.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include <absl/strings/str_replace.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "posecast/stream/broadcast.h"

namespace posecast {
namespace {

// Time enough for a handshake and a first call.
constexpr double kLeastIdleSeconds = 2;
// Pings and the like, between two checks.
constexpr size_t kOverheadBytes = 256;

ino_t InodeOf(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

// Linux's tcp_info has this as tcpi_bytes_received, beyond the fields that the C library declares.
uint64_t BytesReceivedBy(int socket) {
  constexpr size_t kOffset = 128;
  std::array<uint64_t, kOffset / sizeof(uint64_t) + 1> info{};
  socklen_t size = sizeof(info);
  getsockopt(socket, IPPROTO_TCP, TCP_INFO, info.data(), &size);
  return info.back();
}

size_t MostOpenFiles() {
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur : SIZE_MAX;
}

}  // namespace

Connections::Connections(Commons& commons) : commons_(commons), most_idle_(std::min(kMostIdle, MostOpenFiles() / 4)) {}

void Connections::Add(int socket, const std::string& peer) {
  const auto watched = std::make_shared<Watched>(Watched{Broadcast::SteadyClock()});
  watched->connection->socket_ = socket;
  watched->connection->inode_ = InodeOf(socket);
  const std::lock_guard lock(mutex_);
  // Calls could not be told apart from those of another connection from the same port.
  if (const std::shared_ptr<Watched> earlier = std::exchange(by_peer_[peer], watched)) Close(*earlier->connection);
  idle_.push_back(watched);
}

bool Connections::IsIdle(const Watched& watched) {
  return !watched.connection->is_trusted_ && watched.connection->calls_ == 0;
}

bool Connections::MakeRoom() {
  const std::lock_guard lock(mutex_);
  for (; idle_.size() >= most_idle_; idle_.pop_front()) {
    if (!IsIdle(*idle_.front())) continue;
    if (Broadcast::SteadyClock() < idle_.front()->busy_at + kLeastIdleSeconds) return false;
    Close(*idle_.front()->connection);
  }
  return true;
}

std::shared_ptr<Connection> Connections::Find(const std::string& peer) const {
  const std::string key = absl::StrReplaceAll(peer, {{"%5B", "["}, {"%5D", "]"}, {"%25", "%"}});
  const std::lock_guard lock(mutex_);
  const auto found = by_peer_.find(key);
  return found != by_peer_.end() ? found->second->connection : std::make_shared<Connection>();
}

Connections::Refusal Connections::Refuse(Connection& connection) {
  if (connection.is_trusted_) return Refusal::kAfterRequest;
  const double now = Broadcast::SteadyClock();
  std::unique_lock lock(connection.mutex_);
  const bool is_quick = connection.quick_refusals_.Take(1, now);
  const bool is_tolerable = connection.all_refusals_.Take(1, now);
  lock.unlock();

  const bool is_crowded = connection.refused_calls_ >= kMostRefusedOfOne;
  if (!is_tolerable || (is_crowded && !is_quick)) Close(connection);
  if (connection.is_closed_ || is_crowded || (refused_calls_ >= kMostRefused && connection.refused_calls_ >= 2))
    return Refusal::kAtOnce;
  return is_quick ? Refusal::kAfterRequest : Refusal::kDelayed;
}

size_t Connections::size() const {
  const std::lock_guard lock(mutex_);
  return by_peer_.size();
}

bool Connections::Measure(Watched& watched) {
  // What is credited has been received by now.
  const size_t credit = watched.connection->credit_.exchange(0) + kOverheadBytes;
  const uint64_t received = BytesReceivedBy(watched.connection->socket_);
  if (InodeOf(watched.connection->socket_) != watched.connection->inode_) return false;
  watched.unread += received - std::exchange(watched.received, received);
  watched.unread -= std::min(credit, watched.unread);
  return true;
}

// A copy of the descriptor cannot become another file between the test and the shutdown.
void Connections::Close(Connection& connection) {
  if (connection.is_closed_) return;
  const int copy = fcntl(connection.socket_, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) return;
  if (InodeOf(copy) == connection.inode_ && shutdown(copy, SHUT_RDWR) == 0 && !connection.is_closed_.exchange(true))
    commons_.metrics.CountRefusal(Limit::kConnections);
  close(copy);
}

void Connections::Check() {
  std::unique_lock lock(mutex_);
  std::vector<std::shared_ptr<Watched>> all;
  all.reserve(by_peer_.size());
  for (const auto& [peer, watched] : by_peer_) all.push_back(watched);
  lock.unlock();

  std::set<const Watched*> closed;
  std::vector<const Watched*> untrusted;
  size_t unread = 0;
  for (const std::shared_ptr<Watched>& watched : all) {
    if (!Measure(*watched)) {
      closed.insert(watched.get());
    } else if (!watched->connection->is_trusted_) {
      untrusted.push_back(watched.get());
      unread += watched->unread;
    } else if (watched->unread > kMostUntrustedBytes + kMostTrustedRequests * commons_.limits.request_bytes) {
      Close(*watched->connection);
    }
  }
  if (unread > kMostUntrustedBytes) std::ranges::sort(untrusted, {}, &Watched::unread);
  for (; unread > kMostUntrustedBytes; untrusted.pop_back()) {
    unread -= untrusted.back()->unread;
    Close(*untrusted.back()->connection);
  }

  const double now = Broadcast::SteadyClock();
  lock.lock();
  std::erase_if(by_peer_, [&](const auto& entry) { return closed.contains(entry.second.get()); });
  idle_.clear();
  for (const auto& [peer, watched] : by_peer_) {
    if (IsIdle(*watched)) {
      idle_.push_back(watched);
    } else {
      watched->busy_at = now;
    }
  }
  std::ranges::sort(idle_, {}, &Watched::busy_at);
}

}  // namespace posecast
