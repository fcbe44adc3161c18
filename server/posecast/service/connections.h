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

// What the calls of one TCP connection tell the watch that is kept on it. Any thread may use it.
class Connection {
 public:
  // Says that gRPC holds about so many of the connection's bytes no longer, or that they were overhead.
  void Credit(size_t bytes) { credit_ += bytes; }
  // Says that it has shown a controller's token, or that the server takes none.
  void Trust() { is_trusted_ = true; }
  // Counts the calls that have shown a good token, and have not ended.
  std::atomic<size_t>& calls() { return calls_; }
  // Counts a refusal. Returns false if there have been so many that this one should be slow to come.
  bool MayRefuseAtOnce();

 private:
  friend class Connections;

  static constexpr double kQuickRefusalsASecond = 200;

  std::atomic<size_t> credit_ = 0;
  std::atomic<bool> is_trusted_ = false;
  std::atomic<size_t> calls_ = 0;
  std::mutex mutex_;
  Allowance refusals_{kQuickRefusalsASecond};
};

// Watches the sockets that gRPC serves, and closes those that take what no call accounts for. Any thread may use it.
//
// gRPC has no limit on its connections, and it takes in the whole of a message before it looks at the message's size.
// So without this, a stranger could use up the server's files with idle connections, or its memory with one message.
class Connections {
 public:
  // Of the connections that are not trusted and have no call.
  static constexpr size_t kMostIdle = 4096;
  // The bytes that have arrived and are not yet a message, of all the connections that are not trusted.
  static constexpr size_t kMostUntrustedBytes = size_t{64} << 20;
  // A trusted connection may have this many of the largest requests under way, besides that.
  static constexpr size_t kMostTrustedRequests = 8;

  explicit Connections(Commons& commons);

  // Begins to watch a socket that gRPC is about to own. `peer` is as in "ipv4:10.0.0.1:80" or "ipv6:[::1]:80".
  void Add(int socket, const std::string& peer);
  // Returns whether there is room for another, and closes the one that has been idle longest if that makes it so.
  bool MakeRoom();
  // `peer` is as a call's context gives it. The result is not null, even if that connection has closed.
  std::shared_ptr<Connection> Find(const std::string& peer) const;
  // Call this several times a second.
  void Check();
  size_t size() const;

 private:
  struct Watched {
    int socket;
    ino_t inode;  // gRPC closes the socket without a word, and its number may then be another file's.
    double busy_at;
    std::shared_ptr<Connection> connection = std::make_shared<Connection>();
    uint64_t received = 0;
    size_t unread = 0;
  };

  static bool IsIdle(const Watched& watched);
  // Returns false if the socket has been closed.
  static bool Measure(Watched& watched);
  void Close(const Watched& watched);

  Commons& commons_;
  const size_t most_idle_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Watched>> by_peer_;
  std::deque<std::shared_ptr<Watched>> idle_;  // The longest idle first, as of the last check.
};

}  // namespace posecast
