// Carries one subscriber's session in datagrams, over DTLS.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include <boost/asio/steady_timer.hpp>

#include "posecast/base/rate_limiter.h"
#include "posecast/datagram/datagram_responder.h"
#include "posecast/service/message_call.h"
#include "posecast/tls/dtls_connection.h"

namespace posecast {

// One DTLS connection, which carries one stream. Any thread may call the functions of MessageSink. Only the port's
// thread may call the rest.
class UdpCall final : public MessageSink, public std::enable_shared_from_this<UdpCall> {
 public:
  // `dtls` is in its handshake. `on_finished` runs once the connection has closed.
  UdpCall(Host& host, AdmissionControl& admission_control, const std::string& peer,
          std::unique_ptr<internal::DtlsConnection> dtls, boost::asio::io_context& context,
          std::function<void()> on_finished);

  // Takes a datagram from the client's address.
  void Receive(std::string_view datagram);
  // Enforces the deadlines, and polls the session. Call it several times a second.
  void Poll();
  // Closes the connection at once, and leaves the world.
  void Finish();

  // Returns whether the connection has closed, or has been admitted at some time.
  bool has_left_lobby() const { return was_admitted_ || !on_finished_; }
  double accepted_at() const { return accepted_at_; }
  size_t buffered_bytes() const { return responder_.buffered_bytes(); }

  void SendFrame(std::string head, std::string frame) override { Queue({std::move(head), std::move(frame)}, {}); }
  void SendReply(std::string response) override { Queue({{}, std::move(response)}, {}); }
  void EndStream(absl::Status why) override;
  size_t unsent() const override;

 private:
  // A response is its `head` followed by its `body`.
  struct Response {
    std::string head;
    std::string body;
  };

  // Handles a datagram that has been decrypted.
  void OnDatagram(std::string_view datagram);
  // Queues a response, unless the stream has ended. With `ending`, it is the last.
  void Queue(Response response, std::optional<absl::Status> ending);
  std::optional<std::string> TakeResponse();
  // Sends all the datagrams that are due, and sets the timer for the next.
  void Flush();
  bool has_ended() const;

  Metrics& metrics_;
  boost::asio::io_context& context_;
  const std::unique_ptr<internal::DtlsConnection> dtls_;
  std::function<void()> on_finished_;  // Empty once the connection has finished.
  MessageCall call_;
  wire::DatagramResponder responder_;
  RateLimiter datagrams_;
  boost::asio::steady_timer timer_;
  bool was_opened_ = false;
  bool was_admitted_ = false;
  // These times are in seconds on the steady clock.
  const double accepted_at_;
  double heard_at_;
  std::optional<double> timer_at_;
  std::optional<double> cut_at_;  // When the connection is cut, once its stream has ended.

  mutable std::mutex mutex_;  // Guards all that follows.
  std::deque<Response> queue_;
  std::optional<absl::Status> ending_;  // Why the stream has ended, once that has been decided.
  bool is_flush_posted_ = false;
};

}  // namespace posecast
