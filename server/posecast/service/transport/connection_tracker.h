// Protects the server from connections that use up its file descriptors or its memory. docs/untrusted.md lists the
// limits.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "posecast/base/rate_limiter.h"
#include "posecast/host/server_context.h"

namespace posecast {

// The counters of one TCP connection. Its calls update them, and the ConnectionTracker reads them. Any thread may use
// this class.
class Connection {
 public:
  // Marks about `bytes` received bytes as accounted for: a call has consumed them, or they were protocol overhead.
  // Bytes that are never credited are assumed to be still buffered in gRPC.
  void Credit(size_t bytes) { credit_ += bytes; }
  // Marks the connection as *trusted*: it has shown a controller's or an admin's token, or the server takes no tokens.
  void Trust() { is_trusted_ = true; }
  // Returns the count of the open calls that have shown a valid token.
  std::atomic<size_t>& calls() { return calls_; }
  // Returns the count of the calls that are being refused, and have not ended yet.
  std::atomic<size_t>& refused_calls() { return refused_calls_; }

 private:
  friend class ConnectionTracker;

  static constexpr double kQuickRefusalsPerSecond = 200;

  std::atomic<size_t> credit_ = 0;  // The bytes that have been credited since the tracker last looked.
  std::atomic<bool> is_trusted_ = false;
  std::atomic<size_t> calls_ = 0;
  std::atomic<size_t> refused_calls_ = 0;
  int socket_ = -1;
  // Identifies the socket. gRPC closes it without notice, and its descriptor may then come to be another file's.
  ino_t inode_ = 0;
  std::atomic<bool> is_closed_ = false;                    // Whether the tracker has shut the socket down.
  std::mutex mutex_;                                       // Guards the two limiters.
  RateLimiter quick_refusals_{kQuickRefusalsPerSecond};    // Beyond this rate, refusals are delayed.
  RateLimiter all_refusals_{2 * kQuickRefusalsPerSecond};  // Beyond this rate, the connection is closed.
};

// Watches the sockets of gRPC and of WebSockets, and closes those that are idle, buffer too much or flood the server.
// Any thread may use it.
//
// gRPC has no limit on its connections, and it takes in the whole of a message before it looks at the message's size.
// So without this, an attacker could use up the server's file descriptors with idle connections, or its memory with one
// message.
class ConnectionTracker {
 public:
  // The limit on *idle* connections, which are those that are not trusted and have no call with a valid token.
  static constexpr size_t kMaxIdle = 1024;
  // The limit on the bytes that have been received and not credited, for all untrusted connections together.
  static constexpr size_t kMaxUntrustedBytes = size_t{64} << 20;
  // Each trusted connection may buffer kMaxUntrustedBytes, plus this many requests of the maximum size.
  static constexpr size_t kMaxTrustedRequests = 8;

  // How many refused calls may stay open, on one untrusted connection and on all connections. Each connection may have
  // two in any case, so that a flood from others cannot spoil its own refusals.
  static constexpr size_t kMaxRefusedPerConnection = 64;
  static constexpr size_t kMaxRefused = 2048;

  // When to send a refused call its error.
  enum class Refusal : uint8_t {
    kAfterRequest,  // Once its request has come, since a proxy may lose a status that overtakes the request.
    kDelayed,       // After a pause, which slows a client that keeps retrying.
    kAtOnce,        // Without any wait, so that the call holds no memory.
  };

  explicit ConnectionTracker(ServerContext& context);

  // Begins to watch a socket that a transport is about to own, and returns its counters. For gRPC, `peer` has the form
  // "ipv4:10.0.0.1:80" or "ipv6:[::1]:80".
  std::shared_ptr<Connection> Add(int socket, const std::string& peer);
  // Returns whether another connection may be accepted. If there are too many idle ones, it first closes those that
  // have been idle longest, but none that has been idle for less than two seconds.
  bool MakeRoom();
  // Returns the connection of a call, given the peer that the call's context names. The result is never null: a
  // connection that has closed gets counters that nobody reads.
  std::shared_ptr<Connection> Find(const std::string& peer) const;
  // Counts a refused call, and returns when to send its error. Closes a connection that floods the server.
  Refusal Refuse(Connection& connection);
  // Returns the count of the refused calls of all connections that have not ended yet.
  std::atomic<size_t>& refused_calls() { return refused_calls_; }
  // Measures every connection, closes those that hold too many bytes, and forgets those that have closed. One thread
  // calls this several times a second.
  void Poll();
  size_t size() const;

 private:
  // The tracker's private record of one connection.
  struct Entry {
    double busy_at;  // When the connection was accepted or last seen not to be idle, in seconds on the steady clock.
    std::shared_ptr<Connection> connection = std::make_shared<Connection>();
    uint64_t received = 0;  // All the bytes that the socket had received at the last poll.
    size_t unread = 0;      // How many of the received bytes have not been credited.
  };

  // Returns whether the connection is untrusted and has no open call with a valid token.
  static bool IsIdle(const Entry& entry);
  // Brings the entry's counts of bytes up to date. Returns false if gRPC has closed the socket.
  static bool Measure(Entry& entry);
  // Shuts the socket down, which makes gRPC end its calls and close it.
  void Close(Connection& connection);

  ServerContext& context_;
  const size_t max_idle_;  // kMaxIdle, or a quarter of the files that the process may open if that is less.
  std::atomic<size_t> refused_calls_ = 0;
  mutable std::mutex mutex_;  // Guards all that follows.
  std::map<std::string, std::shared_ptr<Entry>> by_peer_;
  std::deque<std::shared_ptr<Entry>> idle_;  // The connections that were idle at the last poll, the longest idle first.
};

}  // namespace posecast
