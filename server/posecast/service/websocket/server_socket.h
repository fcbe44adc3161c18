// The server's end of one WebSocket. It hides Boost.Beast, which is slow to compile.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <openssl/types.h>

#include "posecast/service/transport/listener.h"

namespace posecast {

// Runs the TLS and WebSocket protocols on an accepted connection. Only the listener's thread may use it, and its
// callbacks run there. Its owner must keep it alive while an operation is under way, as by capturing itself in the
// callback.
class ServerSocket {
 public:
  // The parts of a client's opening HTTP request that decide whether it gets a WebSocket.
  struct Request {
    std::string target;                // The URL's path and query.
    std::vector<std::string> origins;  // The values of its Origin headers.
    bool is_upgrade;                   // Whether it asks for a WebSocket.
  };

  // The outcome of a read. With kFlooded, the connection has been closed for sending too many pings or pongs.
  enum class Read : uint8_t { kMessage, kText, kTooLarge, kFlooded, kClosed };
  // Learns whether an operation has succeeded.
  using Done = std::function<void(bool ok)>;

  explicit ServerSocket(Listener::Socket socket);
  ~ServerSocket();

  // Shakes hands with TLS unless `tls` is null, and reads the opening request. Gives nothing if either fails.
  void ReadRequest(SSL_CTX* tls, std::function<void(const std::optional<Request>&)> done);
  // These two answer that request: with an HTTP error that has `text` as its body, or by opening the WebSocket.
  void Refuse(int http_status, const std::string& text, Done done);
  void Accept(Done done);

  // Reads a message of up to `most_bytes`. A binary message's bytes are valid during the callback. After any other
  // outcome, there must be no further read.
  void ReadMessage(size_t most_bytes, std::function<void(Read outcome, std::string_view bytes)> done);
  // Writes one message, which is `head` followed by `body`. Both must stay valid until it is done.
  void WriteMessage(std::string_view head, std::string_view body, Done done);
  // Writes a ping, which a client answers by itself. No write may be under way.
  void Ping(Done done);
  // Runs the closing handshake. No write may be under way.
  void Close(Done done);
  // Closes the connection at once, which fails the operations that are under way.
  void Abort();

  // Returns how many seconds ago the client last sent a ping, a pong or a piece of a message.
  double silent_seconds() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace posecast
