#include "posecast/service/transport/connection_tracker.h"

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

// An idle connection is kept for at least this long, which is time enough for a handshake and a first call.
constexpr double kMinIdleSeconds = 2;
// Each poll credits a connection with this many bytes, for pings and the like.
constexpr size_t kOverheadBytes = 256;

// Returns the inode of a socket, or 0 if the descriptor is not an open socket.
ino_t InodeOf(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

// Returns all the bytes that a TCP socket has received. Linux's tcp_info has this as tcpi_bytes_received, beyond the
// fields that the C library declares.
uint64_t BytesReceivedBy(int socket) {
  constexpr size_t kOffset = 128;
  std::array<uint64_t, kOffset / sizeof(uint64_t) + 1> info{};
  socklen_t size = sizeof(info);
  getsockopt(socket, IPPROTO_TCP, TCP_INFO, info.data(), &size);
  return info.back();
}

// Returns the process's limit on open file descriptors.
size_t MaxOpenFiles() {
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur : SIZE_MAX;
}

}  // namespace

ConnectionTracker::ConnectionTracker(ServerContext& context)
    : context_(context), max_idle_(std::min(kMaxIdle, MaxOpenFiles() / 4)) {}

std::shared_ptr<Connection> ConnectionTracker::Add(int socket, const std::string& peer) {
  const auto entry = std::make_shared<Entry>(Entry{Broadcast::SteadyClock()});
  entry->connection->socket_ = socket;
  entry->connection->inode_ = InodeOf(socket);
  const std::lock_guard lock(mutex_);
  // An earlier connection from the same address and port is closed, since the calls of the two could not be told apart.
  if (const std::shared_ptr<Entry> earlier = std::exchange(by_peer_[peer], entry)) Close(*earlier->connection);
  idle_.push_back(entry);
  return entry->connection;
}

bool ConnectionTracker::IsIdle(const Entry& entry) {
  return !entry.connection->is_trusted_ && entry.connection->calls_ == 0;
}

bool ConnectionTracker::MakeRoom() {
  const std::lock_guard lock(mutex_);
  for (; idle_.size() >= max_idle_; idle_.pop_front()) {
    if (!IsIdle(*idle_.front())) continue;
    if (Broadcast::SteadyClock() < idle_.front()->busy_at + kMinIdleSeconds) return false;
    Close(*idle_.front()->connection);
  }
  return true;
}

std::shared_ptr<Connection> ConnectionTracker::Find(const std::string& peer) const {
  // gRPC percent-encodes an IPv6 address.
  const std::string key = absl::StrReplaceAll(peer, {{"%5B", "["}, {"%5D", "]"}, {"%25", "%"}});
  const std::lock_guard lock(mutex_);
  const auto found = by_peer_.find(key);
  return found != by_peer_.end() ? found->second->connection : std::make_shared<Connection>();
}

ConnectionTracker::Refusal ConnectionTracker::Refuse(Connection& connection) {
  if (connection.is_trusted_) return Refusal::kAfterRequest;
  const double now = Broadcast::SteadyClock();
  std::unique_lock lock(connection.mutex_);
  const bool is_quick = connection.quick_refusals_.TryAcquire(1, now);
  const bool is_tolerable = connection.all_refusals_.TryAcquire(1, now);
  lock.unlock();

  const bool is_crowded = connection.refused_calls_ >= kMaxRefusedPerConnection;
  if (!is_tolerable || (is_crowded && !is_quick)) Close(connection);
  if (connection.is_closed_ || is_crowded || (refused_calls_ >= kMaxRefused && connection.refused_calls_ >= 2))
    return Refusal::kAtOnce;
  return is_quick ? Refusal::kAfterRequest : Refusal::kDelayed;
}

size_t ConnectionTracker::size() const {
  const std::lock_guard lock(mutex_);
  return by_peer_.size();
}

bool ConnectionTracker::Measure(Entry& entry) {
  // The credit is read first, so that all the bytes which it covers are in the count of those received.
  const size_t credit = entry.connection->credit_.exchange(0) + kOverheadBytes;
  const uint64_t received = BytesReceivedBy(entry.connection->socket_);
  if (InodeOf(entry.connection->socket_) != entry.connection->inode_) return false;
  entry.unread += received - std::exchange(entry.received, received);
  entry.unread -= std::min(credit, entry.unread);
  return true;
}

void ConnectionTracker::Close(Connection& connection) {
  if (connection.is_closed_) return;
  // Unlike gRPC's descriptor, a copy cannot become another file between the test of its inode and the shutdown.
  const int copy = fcntl(connection.socket_, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) return;
  if (InodeOf(copy) == connection.inode_) {
    // The socket is reset once its transport closes it. Otherwise a client that has filled the receive window, which is
    // never opened again after a shutdown, would be blocked in its write for a minute.
    const linger reset{.l_onoff = 1, .l_linger = 0};
    setsockopt(copy, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset));
    if (shutdown(copy, SHUT_RDWR) == 0 && !connection.is_closed_.exchange(true))
      context_.metrics.CountRefusal(Limit::kConnections);
  }
  close(copy);
}

void ConnectionTracker::Poll() {
  std::unique_lock lock(mutex_);
  std::vector<std::shared_ptr<Entry>> all;
  all.reserve(by_peer_.size());
  for (const auto& [peer, entry] : by_peer_) all.push_back(entry);
  lock.unlock();

  std::set<const Entry*> closed;
  std::vector<const Entry*> untrusted;
  size_t unread = 0;
  for (const std::shared_ptr<Entry>& entry : all) {
    if (!Measure(*entry)) {
      closed.insert(entry.get());
    } else if (!entry->connection->is_trusted_) {
      untrusted.push_back(entry.get());
      unread += entry->unread;
    } else if (entry->unread > kMaxUntrustedBytes + kMaxTrustedRequests * context_.limits.request_bytes) {
      Close(*entry->connection);
    }
  }
  // The untrusted connections that hold the most are closed, until the rest are within the limit.
  if (unread > kMaxUntrustedBytes) std::ranges::sort(untrusted, {}, &Entry::unread);
  for (; unread > kMaxUntrustedBytes; untrusted.pop_back()) {
    unread -= untrusted.back()->unread;
    Close(*untrusted.back()->connection);
  }

  const double now = Broadcast::SteadyClock();
  lock.lock();
  std::erase_if(by_peer_, [&](const auto& pair) { return closed.contains(pair.second.get()); });
  idle_.clear();
  for (const auto& [peer, entry] : by_peer_) {
    if (IsIdle(*entry)) {
      idle_.push_back(entry);
    } else {
      entry->busy_at = now;
    }
  }
  std::ranges::sort(idle_, {}, &Entry::busy_at);
}

}  // namespace posecast
