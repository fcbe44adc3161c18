#include "posecast/udp/udp.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <functional>
#include <utility>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/udp.hpp>
#include <boost/asio/post.hpp>

#include "posecast/base/status_macros.h"
#include "posecast/client/internal/security.h"
#include "posecast/tls/client_tls.h"
#include "posecast/tls/dtls_connection.h"

namespace posecast {
namespace {

namespace asio = boost::asio;
using Udp = asio::ip::udp;
using boost::system::error_code;

// A client's UDP socket. It has no thread: all its work is done within Receive().
class UdpLink final : public Link {
 public:
  // `make_ssl` returns the DTLS state for one try at one of the host's addresses.
  UdpLink(std::string address, const internal::HostAndPort& server,
          std::function<absl::StatusOr<internal::SslPointer>()> make_ssl)
      : address_(std::move(address)), make_ssl_(std::move(make_ssl)) {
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
    const auto wait = std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(seconds));
    const Clock::time_point deadline = Clock::now() + (has_opened_ ? wait : std::min(wait, kHandshakePoll));
    if (!has_opened_ && dtls_) dtls_->Poll();
    if (!has_opened_ && dtls_ && Clock::now() >= give_up_at_) TryNextAddress("it does not answer; is UDP blocked?");
    const auto has_news = [this] { return !received_.empty() || !status_.ok() || is_woken_; };
    while (!has_news() && (context_.poll_one() > 0 || context_.run_one_until(deadline) > 0)) {
    }
    is_woken_ = false;
    if (received_.empty()) {
      POSECAST_TRY(status_);
      return std::nullopt;
    }
    std::string message = std::move(received_.front());
    received_.pop_front();
    return message;
  }

  void Wake() override {
    asio::post(context_, [this] { is_woken_ = true; });
  }

  Delivery delivery() const override { return Delivery::kDatagrams; }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr Clock::duration kHandshakeTime = std::chrono::seconds(8);
  static constexpr Clock::duration kHandshakePoll = std::chrono::milliseconds(50);
  static constexpr int kReceiveBufferBytes = 4 << 20;  // The system may allow less.

  // Starts a handshake with the host's next address. If there is none, the link fails because of `why`.
  void TryNextAddress(const std::string& why) {
    error_code error;
    std::ignore = socket_.close(error);
    dtls_.reset();
    if (untried_.empty() || has_opened_)
      return status_.Update(absl::UnavailableError("the server at " + address_ + " is unavailable: " + why));
    std::ignore = socket_.connect(untried_.front(), error);
    untried_.pop_front();
    if (error) return TryNextAddress(error.message());
    absl::StatusOr<internal::SslPointer> ssl = make_ssl_();
    if (!ssl.ok()) return status_.Update(ssl.status());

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
      if (error == asio::error::connection_refused) return TryNextAddress(error.message());
      dtls_->Receive({incoming_.data(), size}, [this](std::string_view plain) { received_.emplace_back(plain); });
      if (!dtls_->status().ok()) return TryNextAddress(std::string(dtls_->status().message()));
      if (!has_opened_ && dtls_->is_open()) has_opened_ = is_woken_ = true;
      ReadNext();
    });
  }

  const std::string address_;
  const std::function<absl::StatusOr<internal::SslPointer>()> make_ssl_;
  std::deque<Udp::endpoint> untried_;
  Clock::duration time_for_each_{};
  Clock::time_point give_up_at_;  // When the present handshake is abandoned.
  std::optional<internal::DtlsConnection> dtls_;
  std::array<char, 2 * internal::kLargestUdpPayload> incoming_{};
  std::deque<std::string> received_;
  absl::Status status_;
  bool has_opened_ = false;
  bool is_woken_ = false;

  asio::io_context context_{1};
  asio::executor_work_guard<asio::io_context::executor_type> work_{context_.get_executor()};
  Udp::resolver resolver_{context_};
  Udp::socket socket_{context_};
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
