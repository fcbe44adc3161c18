#include "posecast/udp/udp.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <functional>
#include <utility>

#include <boost/asio/ip/udp.hpp>

#include "posecast/base/status_macros.h"
#include "posecast/client/internal/security.h"
#include "posecast/tls/asio_link.h"
#include "posecast/tls/client_tls.h"
#include "posecast/tls/dtls_connection.h"

namespace posecast {
namespace {

namespace asio = boost::asio;
using Udp = asio::ip::udp;
using boost::system::error_code;

// A client's UDP socket.
class UdpLink final : public internal::AsioLink {
 public:
  // `make_ssl` returns the DTLS state for one try at one of the host's addresses.
  UdpLink(std::string address, const internal::HostAndPort& server,
          std::function<absl::StatusOr<internal::SslPointer>()> make_ssl)
      : AsioLink(std::move(address)), make_ssl_(std::move(make_ssl)) {
    resolver_.async_resolve(server.host, server.port,
                            [this](error_code error, const Udp::resolver::results_type& found) {
                              untried_.assign(found.begin(), found.end());
                              time_for_each_ = kHandshakeTime / std::max<int64_t>(std::ssize(untried_), 1);
                              TryNextAddress(error.message());
                            });
  }
  UdpLink(const UdpLink&) = delete;
  UdpLink& operator=(const UdpLink&) = delete;
  ~UdpLink() override {
    if (dtls_) dtls_->Close();
  }

  void Send(std::string message) override {
    if (dtls_) dtls_->Send(message);
  }

  bool is_sending() const override { return !has_opened_; }

  absl::StatusOr<std::optional<std::string>> Receive(double seconds) override {
    if (!has_opened_ && dtls_) dtls_->Poll();
    if (!has_opened_ && dtls_ && Clock::now() >= give_up_at_) TryNextAddress("it does not answer; is UDP blocked?");
    return AsioLink::Receive(has_opened_ ? seconds : std::min(seconds, kHandshakePollSeconds));
  }

  Delivery delivery() const override { return Delivery::kDatagrams; }

 private:
  static constexpr Clock::duration kHandshakeTime = std::chrono::seconds(8);
  static constexpr double kHandshakePollSeconds = 0.05;
  static constexpr int kReceiveBufferBytes = 4 << 20;  // The system may allow less.

  // Starts a handshake with the host's next address. If there is none, the link fails because of `why`.
  void TryNextAddress(const std::string& why) {
    error_code error;
    std::ignore = socket_.close(error);
    dtls_.reset();
    if (untried_.empty() || has_opened_) return Fail(why);
    std::ignore = socket_.connect(untried_.front(), error);
    untried_.pop_front();
    if (error) return TryNextAddress(error.message());
    absl::StatusOr<internal::SslPointer> ssl = make_ssl_();
    if (!ssl.ok()) return Fail(ssl.status());

    std::ignore = socket_.set_option(Udp::socket::receive_buffer_size(kReceiveBufferBytes), error);
    std::ignore = socket_.non_blocking(true, error);
    give_up_at_ = Clock::now() + time_for_each_;
    ReadNext();
    dtls_.emplace(*std::move(ssl), [this](std::string_view datagram) {
      // A datagram that cannot be sent is one more that is lost.
      error_code ignored;
      socket_.send(asio::buffer(datagram), 0, ignored);
    });
    dtls_->Connect();
  }

  void ReadNext() {
    socket_.async_receive(asio::buffer(incoming_), [this, turn = untried_.size()](error_code error, size_t size) {
      if (turn != untried_.size() || !dtls_) return;
      if (error == asio::error::connection_refused) {
        ReadWhatHasArrived();
        return TryNextAddress(error.message());
      }
      Decrypt(size);
      if (!dtls_->status().ok()) return TryNextAddress(std::string(dtls_->status().message()));
      if (!has_opened_ && dtls_->is_open()) {
        has_opened_ = true;
        EndWait();
      }
      ReadNext();
    });
  }

  // The system reports a refusal ahead of the datagrams that came before it, and those may say why the server has gone.
  void ReadWhatHasArrived() {
    for (error_code error; !error || error == asio::error::connection_refused;) {
      const size_t size = socket_.receive(asio::buffer(incoming_), 0, error);
      if (!error) Decrypt(size);
    }
  }

  // Delivers the contents of the datagram of `size` bytes in `incoming_`.
  void Decrypt(size_t size) {
    if (dtls_)
      dtls_->Receive({incoming_.data(), size}, [this](std::string_view plain) { Deliver(std::string(plain)); });
  }

  const std::function<absl::StatusOr<internal::SslPointer>()> make_ssl_;
  std::deque<Udp::endpoint> untried_;
  Clock::duration time_for_each_{};
  Clock::time_point give_up_at_;  // When the present handshake is abandoned.
  std::optional<internal::DtlsConnection> dtls_;
  std::array<char, 2 * internal::kLargestUdpPayload> incoming_{};
  bool has_opened_ = false;

  Udp::resolver resolver_{context()};
  Udp::socket socket_{context()};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Link>> ConnectUdp(const std::string& address, const std::string& /*world*/,
                                                 const Credentials& credentials) {
  POSECAST_ASSIGN(const internal::HostAndPort server, internal::SplitAddress(address));
  POSECAST_TRY(internal::TokenFor(address, credentials).status());
  POSECAST_ASSIGN(const bool verifies, internal::UsesTls(credentials));
  return std::make_unique<UdpLink>(address, server, [=]() -> absl::StatusOr<internal::SslPointer> {
    if (verifies) return internal::MakeClientTls(*DTLS_client_method(), server.host, credentials);
    return internal::MakeUnverifiedDtls();
  });
}

}  // namespace posecast
