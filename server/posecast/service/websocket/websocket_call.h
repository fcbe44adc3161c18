// Carries one subscriber's session over a WebSocket.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "posecast/service/message_call.h"
#include "posecast/service/websocket/origin_policy.h"
#include "posecast/service/websocket/server_socket.h"

namespace posecast {

// The parts of a server that its WebSockets use. They outlive every connection.
struct WebSocketContext {
  Host& host;
  AdmissionControl& admission_control;
  ConnectionTracker& connections;
  const OriginPolicy origins;
};

// One WebSocket connection, which carries one stream. Its first message has the token, since a browser cannot set
// headers and a URL ends up in logs.
//
// Any thread may call is_upgraded() and the functions of MessageSink. Only the listener's thread may call the rest.
class WebSocketCall final : public MessageSink, public std::enable_shared_from_this<WebSocketCall> {
 public:
  WebSocketCall(const WebSocketContext& server, Listener::Socket socket);

  // Starts to serve the connection. `tls` is null for a server without TLS. `on_finished` runs once it has closed.
  void Start(SSL_CTX* tls, std::function<void()> on_finished);
  // Enforces the deadlines, and polls the session. Call it several times a second.
  void Poll();
  // Closes the connection at once, and leaves the world.
  void Finish();
  // Returns whether the WebSocket has been opened.
  bool is_upgraded() const { return is_upgraded_; }

  void SendFrame(std::string head, std::string frame) override { Queue({std::move(head), std::move(frame)}, {}); }
  void SendReply(std::string response) override { Queue({{}, std::move(response)}, {}); }
  void EndStream(absl::Status why) override;
  size_t unsent() const override;

 private:
  // A message is its `head` followed by its `body`.
  struct Message {
    std::string head;
    std::string body;
    bool is_ping = false;  // Whether this stands for a WebSocket ping instead.
  };

  // Checks the opening request, and accepts or refuses it.
  void OnRequest(const ServerSocket::Request& request);
  void ReadNext();
  // Handles one message. An error ends the stream.
  absl::Status OnMessage(ServerSocket::Read outcome, std::string_view bytes);
  // Queues a message, unless the stream has ended. With `ending`, it is the last.
  void Queue(Message message, std::optional<absl::Status> ending);
  // Writes the next queued message. After the last, it starts to wait for the client to close the WebSocket.
  void WriteNext();
  // Pings a client that has been silent for a while, and cuts it off if it stays so.
  void CheckSilence();

  const WebSocketContext& server_;
  const boost::asio::any_io_executor executor_;
  const std::string peer_;
  std::shared_ptr<Connection> connection_;
  ServerSocket socket_;
  std::function<void()> on_finished_;  // Empty once the connection has finished.
  std::atomic<bool> is_upgraded_ = false;
  MessageCall call_;
  // When the first message is due, or once the stream has ended, when the connection is cut. It is in seconds on the
  // steady clock.
  double deadline_;
  bool is_draining_ = false;  // Whether `deadline_` is the second of those.
  bool is_pinged_ = false;    // Whether the client has been pinged in its present silence.
  Message outgoing_;          // The message that is being written.
  // The time on the steady clock at which the server closes the WebSocket, if the client has not closed it by then. It
  // is empty until the stream's last message has been written.
  std::optional<double> closes_at_;
  bool is_closing_ = false;  // Whether the server has begun the closing handshake, which reads all that is left.

  mutable std::mutex mutex_;  // Guards all that follows.
  std::deque<Message> queue_;
  std::optional<absl::Status> ending_;  // Why the stream has ended, once that has been decided.
  bool is_writing_ = false;             // Whether WriteNext() is due to run, or has run for the last time.
};

}  // namespace posecast
