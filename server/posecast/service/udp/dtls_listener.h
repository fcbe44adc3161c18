// Checks that a new client really is at its address, with the cookies of RFC 6347.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "posecast/tls/dtls_connection.h"

namespace posecast {

// Answers a first ClientHello with a cookie, in fewer bytes than the hello had, and keeps nothing of it. Only a client
// that receives at its address can send the cookie back. So a forged address gets no state, and no flood.
//
// One thread at a time may use it, and the SSL_CTX that it is given.
class DtlsListener {
 public:
  DtlsListener();

  // Takes a datagram from `peer`, and may answer it through `reply`. If it is a ClientHello with a valid cookie,
  // returns the connection, whose Accept() has yet to be called.
  std::unique_ptr<internal::DtlsConnection> Listen(std::string_view datagram, const std::string& peer, SSL_CTX& context,
                                                   internal::DtlsConnection::Transmit reply);

 private:
  using Cookie = std::array<uint8_t, 16>;

  // Returns the cookie of the present peer, for the present period of time or for one that is `age` periods old.
  Cookie MakeCookie(int age) const;
  // These two are OpenSSL's callbacks.
  static int GenerateCookie(SSL* ssl, uint8_t* cookie, unsigned* size);
  static int VerifyCookie(SSL* ssl, const uint8_t* cookie, unsigned size);

  std::array<uint8_t, 32> secret_{};
  std::unique_ptr<internal::DtlsConnection> listening_;  // It serves every hello, until one has a valid cookie.
  std::string peer_;                                     // These two are those of the datagram that is being handled.
  internal::DtlsConnection::Transmit reply_;
};

}  // namespace posecast
