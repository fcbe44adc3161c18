#include "posecast/service/websocket/server_socket.h"

#include <array>
#include <chrono>
#include <utility>

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/beast/websocket/rfc6455.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "posecast/base/rate_limiter.h"
#include "posecast/websocket/optional_tls.h"

namespace posecast {
namespace {

namespace beast = boost::beast;
using boost::system::error_code;

constexpr size_t kReadPieceBytes = size_t{64} << 10;
// The limit on a request's headers. A browser sends all the cookies of the server's host.
constexpr uint32_t kLargestHeaders = uint32_t{32} << 10;
constexpr size_t kKeptBufferBytes = size_t{4} << 10;  // A larger buffer is freed after its message.
constexpr double kControlFramesPerSecond = 50;        // A client that sends more pings and pongs than this is cut off.

double SteadySeconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Returns a completion handler that passes the success of an operation to `done`.
auto ReportingTo(ServerSocket::Done done) {
  return [report = std::move(done)](error_code error, auto... /*bytes*/) { report(!error); };
}

}  // namespace

struct ServerSocket::Parts {
  explicit Parts(Listener::Socket socket) : stream(std::move(socket)) {}

  beast::websocket::stream<internal::OptionalTlsStream, /*deflateSupported=*/false> stream;
  beast::flat_buffer buffer;
  // The request is freed once the WebSocket is open.
  std::optional<beast::http::request_parser<beast::http::empty_body>> request;
  std::optional<beast::http::response<beast::http::string_body>> refusal;
  RateLimiter control_frames{kControlFramesPerSecond};
  bool is_flooded = false;
  double heard_at = SteadySeconds();
};

ServerSocket::ServerSocket(Listener::Socket socket) : parts_(std::make_unique<Parts>(std::move(socket))) {
  auto& stream = parts_->stream;
  error_code ignored;
  std::ignore = stream.next_layer().next_layer().set_option(boost::asio::ip::tcp::no_delay(true), ignored);
  stream.binary(true);
  stream.auto_fragment(false);
  stream.read_message_max(0);  // ReadMessage() has a limit of its own, of which the client can be told.
  // Beast's own timeouts stay off. Its keep-alive ping has no callback that could keep this object alive, and a TLS
  // write that completes after its stream has been destroyed uses freed memory.
  stream.set_option(beast::websocket::stream_base::decorator(
      [](beast::websocket::response_type& response) { response.set(beast::http::field::server, "posecast"); }));
  stream.control_callback([this](beast::websocket::frame_type /*kind*/, beast::string_view /*payload*/) {
    parts_->heard_at = SteadySeconds();
    if (parts_->control_frames.TryAcquire(1, parts_->heard_at)) return;
    parts_->is_flooded = true;
    Abort();
  });
}

ServerSocket::~ServerSocket() = default;

void ServerSocket::ReadRequest(SSL_CTX* tls, std::function<void(const std::optional<Request>&)> done) {
  if (tls != nullptr) {
    SSL* ssl = SSL_new(tls);
    if (ssl == nullptr) return done(std::nullopt);
    return parts_->stream.next_layer().UseTls(ssl).async_handshake(
        boost::asio::ssl::stream_base::server,
        [this, next = std::move(done)](error_code error) { error ? next(std::nullopt) : ReadRequest(nullptr, next); });
  }
  auto& parser = parts_->request.emplace();
  parser.header_limit(kLargestHeaders);
  beast::http::async_read(parts_->stream.next_layer(), parts_->buffer, parser,
                          [this, &parser, next = std::move(done)](error_code error, size_t /*bytes*/) {
                            // A client must wait for the answer before it sends anything more.
                            if (error || parts_->buffer.size() > 0) return next(std::nullopt);
                            const auto& message = parser.get();
                            Request request{std::string(message.target()), {}, beast::websocket::is_upgrade(message)};
                            for (auto [at, end] = message.equal_range(beast::http::field::origin); at != end; ++at)
                              request.origins.emplace_back(at->value());
                            next(request);
                          });
}

void ServerSocket::Refuse(int http_status, const std::string& text, Done done) {
  auto& response = parts_->refusal.emplace();
  response.result(http_status);
  response.set(beast::http::field::content_type, "text/plain");
  if (response.result() == beast::http::status::upgrade_required)
    response.set(beast::http::field::upgrade, "websocket");
  response.keep_alive(false);
  response.body() = text + '\n';
  response.prepare_payload();
  beast::http::async_write(parts_->stream.next_layer(), response, ReportingTo(std::move(done)));
}

void ServerSocket::Accept(Done done) {
  if (!parts_->request) return done(false);
  parts_->stream.async_accept(parts_->request->get(), [this, next = std::move(done)](error_code error) {
    parts_->request.reset();
    next(!error);
  });
}

void ServerSocket::ReadMessage(size_t most_bytes, std::function<void(Read outcome, std::string_view bytes)> done) {
  parts_->stream.async_read_some(
      parts_->buffer, kReadPieceBytes,
      [this, most_bytes, next = std::move(done)](error_code error, size_t /*bytes*/) mutable {
        parts_->heard_at = SteadySeconds();
        Read outcome = Read::kMessage;
        if (parts_->is_flooded) {
          outcome = Read::kFlooded;
        } else if (error) {
          outcome = Read::kClosed;
        } else if (parts_->stream.got_text()) {
          outcome = Read::kText;
        } else if (parts_->buffer.size() > most_bytes) {
          outcome = Read::kTooLarge;
        } else if (!parts_->stream.is_message_done()) {
          return ReadMessage(most_bytes, std::move(next));
        }
        // The callback may start the next read, which uses the buffer at once.
        const auto bytes = parts_->buffer.cdata();
        const std::string message(static_cast<const char*>(bytes.data()), outcome == Read::kMessage ? bytes.size() : 0);
        parts_->buffer.clear();
        if (parts_->buffer.capacity() > kKeptBufferBytes) parts_->buffer.shrink_to_fit();
        next(outcome, message);
      });
}

void ServerSocket::WriteMessage(std::string_view head, std::string_view body, Done done) {
  const std::array buffers = {boost::asio::const_buffer(head.data(), head.size()),
                              boost::asio::const_buffer(body.data(), body.size())};
  parts_->stream.async_write(buffers, ReportingTo(std::move(done)));
}

void ServerSocket::Ping(Done done) { parts_->stream.async_ping({}, ReportingTo(std::move(done))); }

void ServerSocket::Close(Done done) {
  parts_->stream.async_close(beast::websocket::close_code::normal, ReportingTo(std::move(done)));
}

void ServerSocket::Abort() {
  error_code ignored;
  std::ignore = parts_->stream.next_layer().next_layer().close(ignored);
}

double ServerSocket::silent_seconds() const { return SteadySeconds() - parts_->heard_at; }

}  // namespace posecast
