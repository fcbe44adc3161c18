// A TCP stream that may or may not use TLS, for Boost.Beast. With it, the client and the server each compile Beast's
// large templates once instead of twice.
#pragma once

#include <optional>
#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/core/role.hpp>
#include <boost/beast/websocket/teardown.hpp>

namespace posecast::internal {

// NOLINTBEGIN(readability-identifier-naming): Asio and Beast look these names up.

// Reads and writes its socket directly, until UseTls() is called.
class OptionalTlsStream {
 public:
  using Socket = boost::asio::ip::tcp::socket;
  using Tls = boost::asio::ssl::stream<Socket&>;
  using executor_type = Socket::executor_type;

  explicit OptionalTlsStream(Socket socket) : socket_(std::move(socket)) {}
  OptionalTlsStream(const OptionalTlsStream&) = delete;
  OptionalTlsStream& operator=(const OptionalTlsStream&) = delete;
  ~OptionalTlsStream() = default;

  // Takes ownership of `ssl`, and returns the stream on which the caller must shake hands.
  Tls& UseTls(SSL* ssl) { return tls_.emplace(socket_, ssl); }

  Socket& next_layer() { return socket_; }
  executor_type get_executor() { return socket_.get_executor(); }

  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    if (tls_) return tls_->async_read_some(buffers, std::forward<Handler>(handler));
    socket_.async_read_some(buffers, std::forward<Handler>(handler));
  }

  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    if (tls_) return tls_->async_write_some(buffers, std::forward<Handler>(handler));
    socket_.async_write_some(buffers, std::forward<Handler>(handler));
  }

 private:
  Socket socket_;
  std::optional<Tls> tls_;
};

// Closes the connection after a WebSocket's closing handshake. That handshake has shown that nothing was cut off, so
// TLS needs none of its own.
template <typename Handler>
void async_teardown(boost::beast::role_type role, OptionalTlsStream& stream, Handler&& handler) {
  boost::beast::websocket::async_teardown(role, stream.next_layer(), std::forward<Handler>(handler));
}

// NOLINTEND(readability-identifier-naming)

}  // namespace posecast::internal
