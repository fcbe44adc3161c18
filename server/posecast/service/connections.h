#pragma once

#include <sys/types.h>

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "posecast/access/allowance.h"
#include "posecast/host/commons.h"

namespace posecast {

// The account of one TCP connection. Its calls write to it, and Connections reads it. Any thread may use it.
class Connection {
 public:
  // Says that gRPC holds about so many of the connection's bytes no longer, or that they were overhead.
  void Credit(size_t bytes) { credit_ += bytes; }
  // Says that it has shown a controller's token, or that the server takes none.
  void Trust() { is_trusted_ = true; }
  // Counts the calls that have shown a good token, and have not ended.
  std::atomic<size_t>& calls() { return calls_; }
  // Counts the calls that have been refused, and have not ended.
  std::atomic<size_t>& refused_calls() { return refused_calls_; }

 private:
  friend class Connections;

  static constexpr double kQuickRefusalsASecond = 200;

  std::atomic<size_t> credit_ = 0;
  std::atomic<bool> is_trusted_ = false;
  std::atomic<size_t> calls_ = 0;
  std::atomic<size_t> refused_calls_ = 0;
  int socket_ = -1;
  ino_t inode_ = 0;  // gRPC closes the socket without a word, and its number may then be another file's.
  std::atomic<bool> is_closed_ = false;
  std::mutex mutex_;
  Allowance quick_refusals_{kQuickRefusalsASecond};
  Allowance all_refusals_{2 * kQuickRefusalsASecond};
};

// Watches the sockets that gRPC serves, and closes those that take what no call accounts for. Any thread may use it.
//
// gRPC has no limit on its connections, and it takes in the whole of a message before it looks at the message's size.
// So without this, a stranger could use up the server's files with idle connections, or its memory with one message.
class Connections {
 public:
  // Of the connections that are not trusted and have no call.
  static constexpr size_t kMostIdle = 1024;
  // The bytes that have arrived and are not yet a message, of all the connections that are not trusted.
  static constexpr size_t kMostUntrustedBytes = size_t{64} << 20;
  // A trusted connection may have this many of the largest requests under way, besides that.
  static constexpr size_t kMostTrustedRequests = 8;

  // How many refused calls may stay open, of one connection that is not trusted and of all of them. Each connection may
  // have two in any case, so that others cannot spoil its refusals.
  static constexpr size_t kMostRefusedOfOne = 64;
  static constexpr size_t kMostRefused = 2048;

  // How a call is to be refused.
  enum class Refusal : uint8_t {
    kAfterRequest,  // Once its request has come, since a proxy may lose a status that overtakes the request.
    kDelayed,       // After a pause, which slows a client that tries again and again.
    kAtOnce,        // Without any wait, so that the call holds no memory.
  };

  explicit Connections(Commons& commons);

  // Begins to watch a socket that gRPC is about to own. `peer` is as in "ipv4:10.0.0.1:80" or "ipv6:[::1]:80".
  void Add(int socket, const std::string& peer);
  // Returns whether there is room for another, and closes the one that has been idle longest if that makes it so.
  bool MakeRoom();
  // `peer` is as a call's context gives it. The result is not null, even if that connection has closed.
  std::shared_ptr<Connection> Find(const std::string& peer) const;
  // Counts a call that must be refused, and closes a connection that floods the server with them.
  Refusal Refuse(Connection& connection);
  // Counts the refused calls of all connections that have not ended.
  std::atomic<size_t>& refused_calls() { return refused_calls_; }
  // Call this several times a second.
  void Check();
  size_t size() const;

 private:
  struct Watched {
    double busy_at;
    std::shared_ptr<Connection> connection = std::make_shared<Connection>();
    uint64_t received = 0;
    size_t unread = 0;
  };

  static bool IsIdle(const Watched& watched);
  // Returns false if the socket has been closed.
  static bool Measure(Watched& watched);
  void Close(Connection& connection);

  Commons& commons_;
  const size_t most_idle_;
  std::atomic<size_t> refused_calls_ = 0;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Watched>> by_peer_;
  std::deque<std::shared_ptr<Watched>> idle_;  // The longest idle first, as of the last check.
};

}  // namespace posecast
