#include "posecast/service/websocket/websocket_endpoint.h"

#include <algorithm>
#include <chrono>
#include <future>
#include <utility>
#include <vector>

#include "posecast/base/status_macros.h"

namespace posecast {

absl::StatusOr<std::unique_ptr<WebSocketEndpoint>> WebSocketEndpoint::Open(const Address& address,
                                                                           WebSocketContext server,
                                                                           const CredentialStore& credentials) {
  POSECAST_ASSIGN(std::unique_ptr<Listener> listener, Listener::Open(address));
  return std::make_unique<WebSocketEndpoint>(std::move(listener), std::move(server), credentials);
}

void WebSocketEndpoint::StartAccepting() {
  is_accepting_ = true;
  listener_->Start({std::bind_front(&WebSocketEndpoint::Serve, this),
                    [this] { return is_accepting_ && server_.connections.MakeRoom(); }});
}

void WebSocketEndpoint::Serve(Listener::Socket socket) {
  if (!is_accepting_) return;
  const auto call = std::make_shared<WebSocketCall>(server_, std::move(socket));
  {
    const std::lock_guard lock(mutex_);
    calls_.insert(call);
  }
  call->Start(credentials_.tls_context().get(), [this, finished = std::weak_ptr(call)] {
    const std::lock_guard lock(mutex_);
    calls_.erase(finished.lock());
    call_finished_.notify_all();
  });
}

void WebSocketEndpoint::ForEachCall(void (WebSocketCall::*method)()) {
  std::unique_lock lock(mutex_);
  const std::vector<std::shared_ptr<WebSocketCall>> calls(calls_.begin(), calls_.end());
  lock.unlock();
  for (const std::shared_ptr<WebSocketCall>& call : calls) (*call.*method)();
}

void WebSocketEndpoint::Poll() {
  if (!is_accepting_ || is_polling_.exchange(true)) return;
  listener_->Post([this] {
    is_polling_ = false;
    ForEachCall(&WebSocketCall::Poll);
  });
}

void WebSocketEndpoint::Close() {
  constexpr std::chrono::milliseconds kGrace{500};
  if (!is_accepting_.exchange(false)) return;
  {
    std::unique_lock lock(mutex_);
    call_finished_.wait_for(lock, kGrace, [this] { return calls_.empty(); });
  }
  std::promise<void> finished;
  listener_->Post([&] {
    ForEachCall(&WebSocketCall::Finish);
    finished.set_value();
  });
  finished.get_future().wait();
  listener_->Stop();
}

size_t WebSocketEndpoint::size() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::count_if(calls_, &WebSocketCall::is_upgraded);
}

}  // namespace posecast
