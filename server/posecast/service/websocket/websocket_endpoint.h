// The server's WebSocket port.
#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <set>

#include "posecast/service/transport/credential_store.h"
#include "posecast/service/transport/listener.h"
#include "posecast/service/websocket/websocket_call.h"

namespace posecast {

// Accepts WebSocket subscribers, and serves all their connections on its listener's thread.
class WebSocketEndpoint {
 public:
  // Binds the port. `credentials` must outlive the endpoint.
  static absl::StatusOr<std::unique_ptr<WebSocketEndpoint>> Open(const Address& address, WebSocketContext server,
                                                                 const CredentialStore& credentials);
  WebSocketEndpoint(std::unique_ptr<Listener> listener, WebSocketContext server, const CredentialStore& credentials)
      : server_(std::move(server)), credentials_(credentials), listener_(std::move(listener)) {}
  // NOLINTNEXTLINE(bugprone-exception-escape): only running out of memory can throw here.
  ~WebSocketEndpoint() { Close(); }

  void StartAccepting();
  // Stops accepting connections, gives clients half a second to read the ends of their streams, and then cuts them off.
  void Close();

  // Any thread may call the rest.

  // Has every connection check its deadlines. Call it several times a second.
  void Poll();
  // Returns the address that Open() bound, with the port that the system chose if it was given port 0.
  const Address& address() const { return listener_->address(); }
  // Returns the number of open WebSockets, which leaves out the connections that are still shaking hands.
  size_t size() const;

 private:
  // These two run on the listener's thread.
  void Serve(Listener::Socket socket);
  void ForEachCall(void (WebSocketCall::*method)());

  const WebSocketContext server_;
  const CredentialStore& credentials_;
  const std::unique_ptr<Listener> listener_;
  std::atomic<bool> is_accepting_ = false;
  std::atomic<bool> is_polling_ = false;  // Whether a poll has been posted, and has not run yet.

  mutable std::mutex mutex_;  // Guards `calls_`.
  std::condition_variable call_finished_;
  std::set<std::shared_ptr<WebSocketCall>> calls_;
};

}  // namespace posecast
