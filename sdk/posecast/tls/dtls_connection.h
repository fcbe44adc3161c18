// Runs OpenSSL's DTLS on datagrams that its owner sends and receives.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "posecast/tls/ssl_pointer.h"

namespace posecast::internal {

// The most bytes of a UDP payload that either end sends.
inline constexpr size_t kLargestUdpPayload = 1200;

// One end of a DTLS connection. It has no socket, and it is not thread-safe.
class DtlsConnection {
 public:
  using Transmit = std::function<void(std::string_view datagram)>;

  // `ssl` must have been made for a method of DTLS. `transmit` is called with each datagram for the network.
  DtlsConnection(SslPointer ssl, Transmit transmit);
  DtlsConnection(const DtlsConnection&) = delete;
  DtlsConnection& operator=(const DtlsConnection&) = delete;

  // Starts a client's handshake.
  void Connect();
  // For a server: returns whether `datagram` is a ClientHello with a valid cookie, and the handshake can go on with
  // Accept(). It answers any other ClientHello with a cookie, in fewer bytes, and keeps no state for it.
  bool Listen(std::string_view datagram);
  // Answers the ClientHello that Listen() has let through, and sends with `transmit` from now on.
  void Accept(Transmit transmit);

  // Takes a datagram from the network, and calls `handle` with each that it has decrypted. One that is forged or
  // damaged is ignored.
  void Receive(std::string_view datagram, absl::FunctionRef<void(std::string_view)> handle);
  // Encrypts and transmits a datagram. It does nothing unless the connection is open.
  void Send(std::string_view datagram);
  // Repeats a part of the handshake that may have been lost. Call it several times a second until is_open().
  void Poll();
  // Tells the other end that the connection is over.
  void Close();

  // Returns whether the handshake has finished, and the connection has not ended.
  bool is_open() const { return status_.ok() && SSL_is_init_finished(ssl_.get()) == 1; }
  // Returns why the connection has ended, or OK.
  const absl::Status& status() const { return status_; }
  SSL* ssl() const { return ssl_.get(); }

 private:
  // Returns the functions through which OpenSSL reads `incoming_` and calls `transmit_`.
  static const BIO_METHOD* BioMethod();
  // Returns false if any of the datagram's encrypted records is too short to be genuine.
  bool HasPlausibleRecords(std::string_view datagram) const;
  // Sets `status_` if `result`, which an OpenSSL function has just returned, means that the connection has ended.
  void Check(int result);

  SslPointer ssl_;
  Transmit transmit_;
  std::string_view incoming_;  // The datagram that OpenSSL has yet to read.
  absl::Status status_;
};

// Returns the random number of the ClientHello that `datagram` starts with, or nothing if it starts with no
// ClientHello. A repeated ClientHello has the same number, and that of a new connection has another.
std::optional<std::string_view> FindClientRandom(std::string_view datagram);

}  // namespace posecast::internal
