#include "posecast/websocket/websocket.h"

#include <algorithm>
#include <deque>
#include <utility>

#include <boost/asio/connect.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "posecast/base/status_macros.h"
#include "posecast/client/internal/security.h"
#include "posecast/messages/call_metadata.h"
#include "posecast/tls/asio_link.h"
#include "posecast/tls/client_tls.h"
#include "posecast/websocket/optional_tls.h"

namespace posecast {
namespace {

namespace asio = boost::asio;
namespace websocket = boost::beast::websocket;
using boost::system::error_code;

// A client's WebSocket.
class WebSocketLink final : public internal::AsioLink {
 public:
  // `ssl` is null for a connection without TLS.
  WebSocketLink(std::string address, const std::string& host, const std::string& port, std::string path,
                internal::SslPointer ssl)
      : AsioLink(std::move(address)), path_(std::move(path)), ssl_(std::move(ssl)) {
    socket_.binary(true);
    socket_.auto_fragment(false);
    socket_.read_message_max(size_t{1} << 30);  // A plain frame of a whole large world is far past the default.
    resolver_.async_resolve(host, port, [this](error_code error, const asio::ip::tcp::resolver::results_type& found) {
      if (error) return Fail(error.message());
      asio::async_connect(socket_.next_layer().next_layer(), found,
                          [this](error_code failure, const auto& /*endpoint*/) { OnConnected(failure); });
    });
  }

  void Send(std::string message) override {
    unsent_.push_back(std::move(message));
    if (is_open_ && unsent_.size() == 1) WriteNext();
  }

  bool is_sending() const override { return unsent_.size() > 1; }

 private:
  void OnConnected(error_code error) {
    if (error) return Fail(error.message());
    std::ignore = socket_.next_layer().next_layer().set_option(asio::ip::tcp::no_delay(true), error);
    if (ssl_ == nullptr) return Upgrade();
    SSL* ssl = ssl_.release();
    socket_.next_layer().UseTls(ssl).async_handshake(asio::ssl::stream_base::client, [this, ssl](error_code failure) {
      if (!failure) return Upgrade();
      const auto verdict = SSL_get_verify_result(ssl);
      Fail("TLS failed: " + (verdict != X509_V_OK ? X509_verify_cert_error_string(verdict) : failure.message()));
    });
  }

  void Upgrade() {
    socket_.async_handshake(response_, address(), path_, [this](error_code error) {
      if (error == websocket::error::upgrade_declined)
        return Fail("it answered the WebSocket's request with HTTP " + std::to_string(response_.result_int()));
      if (error) return Fail(error.message() + "; is that its WebSocket port, and does it take TLS?");
      is_open_ = true;
      if (!unsent_.empty()) WriteNext();
      ReadNext();
    });
  }

  void ReadNext() {
    socket_.async_read(incoming_, [this](error_code error, size_t /*bytes*/) {
      if (error) return Fail(error.message());
      Deliver(boost::beast::buffers_to_string(incoming_.data()));
      incoming_.clear();
      ReadNext();
    });
  }

  // A broken connection also fails its read, which comes after any last message from the server.
  void WriteNext() {
    socket_.async_write(asio::buffer(unsent_.front()), [this](error_code error, size_t /*bytes*/) {
      if (error) return;
      unsent_.pop_front();
      if (unsent_.empty()) return;
      EndWait();
      WriteNext();
    });
  }

  const std::string path_;
  internal::SslPointer ssl_;  // The socket takes this over once it has connected.
  websocket::response_type response_;
  boost::beast::flat_buffer incoming_;
  std::deque<std::string> unsent_;  // Once the link is open, the first of these is being written.
  bool is_open_ = false;

  asio::ip::tcp::resolver resolver_{context()};
  websocket::stream<internal::OptionalTlsStream, /*deflateSupported=*/false> socket_{asio::ip::tcp::socket(context())};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Link>> ConnectWebSocket(const std::string& address, const std::string& world,
                                                       const Credentials& credentials) {
  POSECAST_ASSIGN(const internal::HostAndPort server, internal::SplitAddress(address));
  POSECAST_TRY(internal::TokenFor(address, credentials).status());
  POSECAST_ASSIGN(const bool uses_tls, internal::UsesTls(credentials));
  internal::SslPointer ssl(nullptr, SSL_free);
  if (uses_tls) {
    POSECAST_ASSIGN(ssl, internal::MakeClientTls(*TLS_client_method(), server.host, credentials));
  }
  // The server's error explains a bad name.
  std::string path = wire::IsWorldName(world) ? std::string(wire::kWorldPathPrefix) + world : "/";
  return std::make_unique<WebSocketLink>(address, server.host, server.port, std::move(path), std::move(ssl));
}

}  // namespace posecast
