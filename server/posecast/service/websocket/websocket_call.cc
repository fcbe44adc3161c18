#include "posecast/service/websocket/websocket_call.h"

#include <algorithm>
#include <utility>

#include <boost/asio/post.hpp>

#include "posecast/base/status_macros.h"
#include "posecast/messages/call_metadata.h"
#include "posecast/messages/stream_messages.h"

namespace posecast {
namespace {

// An upper bound on the bytes that WebSocket and TLS add to a small message. See Connection::Credit().
constexpr size_t kFramingBytes = 96;
// A client is pinged after half of this many seconds in silence, and cut off after all of them.
constexpr double kLongestSilence = 30;
// After a stream's last message, the client has this many seconds to close the WebSocket before the server does. Godot
// drops the messages that it reads together with a Close frame, and so would never learn why its stream had ended.
constexpr double kCloseDelaySeconds = 3;

}  // namespace

WebSocketCall::WebSocketCall(const WebSocketContext& server, Listener::Socket socket)
    : server_(server),
      executor_(socket.get_executor()),
      // A client may use one port of its own for connections to two of ours.
      peer_("websocket:" + PeerOf(socket)),
      connection_(server.connections.Add(socket.native_handle(), peer_)),
      socket_(std::move(socket)),
      call_(server.host, server.admission_control, peer_, connection_),
      deadline_(Broadcast::SteadyClock() + OpenCall::kRequestTimeoutSeconds) {}

void WebSocketCall::Start(SSL_CTX* tls, std::function<void()> on_finished) {
  on_finished_ = std::move(on_finished);
  socket_.ReadRequest(tls, [self = shared_from_this()](const std::optional<ServerSocket::Request>& request) {
    request ? self->OnRequest(*request) : self->Finish();
  });
}

void WebSocketCall::OnRequest(const ServerSocket::Request& request) {
  // No refusal repeats the request, which may have a token where none belongs.
  const auto refuse = [this](int http_status, const std::string& why) {
    socket_.Refuse(http_status, why, [self = shared_from_this()](bool /*ok*/) { self->Finish(); });
  };
  if (!std::ranges::all_of(request.origins, std::bind_front(&OriginPolicy::Allows, &server_.origins))) {
    call_.Count(absl::StatusCode::kPermissionDenied);
    return refuse(403, "this page's origin is not allowed; add it with --websocket-origin");
  }
  if (request.target.find('?') != std::string::npos)
    return refuse(400, "the URL must have no query; a token goes in the stream's first message");
  const std::string world =
      request.target.starts_with(wire::kWorldPathPrefix) ? request.target.substr(wire::kWorldPathPrefix.size()) : "";
  if (request.target != "/" && !wire::IsWorldName(world))
    return refuse(404, "the path of a world's stream is /worlds/NAME");
  call_.SetRoutedWorld(world);
  if (!request.is_upgrade) return refuse(426, "this port serves only WebSockets");

  socket_.Accept([self = shared_from_this()](bool ok) {
    self->is_upgraded_ = ok;
    ok ? self->ReadNext() : self->Finish();
  });
}

void WebSocketCall::ReadNext() {
  socket_.ReadMessage(call_.largest_message(),
                      [self = shared_from_this()](ServerSocket::Read outcome, std::string_view bytes) {
                        if (self->is_closing_) return;
                        const bool is_flooded = outcome == ServerSocket::Read::kFlooded;
                        if (is_flooded) self->server_.host.context().metrics.CountRefusal(Limit::kConnections);
                        if (is_flooded || outcome == ServerSocket::Read::kClosed) return self->Finish();
                        const absl::Status status = self->OnMessage(outcome, bytes);
                        if (!status.ok()) self->EndStream(status);
                        self->ReadNext();
                      });
}

absl::Status WebSocketCall::OnMessage(ServerSocket::Read outcome, std::string_view bytes) {
  // Once the stream has ended, messages are read only to find the client's Close frame.
  if (const std::lock_guard lock(mutex_); ending_) return absl::OkStatus();
  if (outcome == ServerSocket::Read::kText)
    return absl::InvalidArgumentError("a stream's messages are binary, and this one is text");
  if (outcome == ServerSocket::Read::kTooLarge) return call_.RefuseLargeMessage();
  POSECAST_TRY(call_.Receive(bytes, weak_from_this()));
  connection_->Credit(bytes.size() + bytes.size() / 64 + kFramingBytes);
  return absl::OkStatus();
}

void WebSocketCall::EndStream(absl::Status why) {
  Message last{{}, wire::WriteEnding(why)};
  Queue(std::move(last), std::move(why));
}

size_t WebSocketCall::unsent() const {
  const std::lock_guard lock(mutex_);
  return queue_.size();
}

void WebSocketCall::Queue(Message message, std::optional<absl::Status> ending) {
  const std::lock_guard lock(mutex_);
  if (ending_) return;
  ending_ = std::move(ending);
  queue_.push_back(std::move(message));
  if (!std::exchange(is_writing_, true))
    boost::asio::post(executor_, [self = shared_from_this()] { self->WriteNext(); });
}

void WebSocketCall::WriteNext() {
  if (!on_finished_) return;
  std::unique_lock lock(mutex_);
  if (!queue_.empty()) {
    outgoing_ = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    ServerSocket::Done done = [self = shared_from_this()](bool ok) {
      std::exchange(self->outgoing_, {});
      ok ? self->WriteNext() : self->Finish();
    };
    if (outgoing_.is_ping) return socket_.Ping(std::move(done));
    return socket_.WriteMessage(outgoing_.head, outgoing_.body, std::move(done));
  }
  const bool has_ended = ending_.has_value();
  is_writing_ = has_ended;
  lock.unlock();
  if (has_ended) {
    call_.Leave();
    closes_at_ = Broadcast::SteadyClock() + kCloseDelaySeconds;
  } else if (call_.session() != nullptr) {
    call_.session()->SendFiles();
  }
}

void WebSocketCall::Poll() {
  std::unique_lock lock(mutex_);
  const bool has_ended = ending_.has_value();
  lock.unlock();
  const double now = Broadcast::SteadyClock();
  if (has_ended && !std::exchange(is_draining_, true)) {
    deadline_ = now + OpenCall::kDrainSeconds;
    call_.Leave();
  }
  if (closes_at_ && now >= *closes_at_ && !std::exchange(is_closing_, true))
    socket_.Close([self = shared_from_this()](bool /*ok*/) { self->Finish(); });
  if (call_.session() != nullptr) {
    call_.session()->Poll();
    return CheckSilence();
  }
  if (now < deadline_) return;
  has_ended || !is_upgraded_ ? Finish() : EndStream(OpenCall::RequestTimeoutError());
}

void WebSocketCall::CheckSilence() {
  const double seconds = socket_.silent_seconds();
  if (seconds >= kLongestSilence) return Finish();
  const bool was_pinged = std::exchange(is_pinged_, seconds >= kLongestSilence / 2);
  if (is_pinged_ && !was_pinged) Queue({.is_ping = true}, {});
}

void WebSocketCall::Finish() {
  if (!on_finished_) return;
  const std::shared_ptr<WebSocketCall> self = shared_from_this();
  std::unique_lock lock(mutex_);
  const absl::StatusCode code = ending_.emplace(ending_.value_or(absl::CancelledError())).code();
  queue_.clear();
  lock.unlock();

  socket_.Abort();
  if (is_upgraded_) call_.Count(code);
  call_.Close();
  std::exchange(on_finished_, nullptr)();
}

}  // namespace posecast
