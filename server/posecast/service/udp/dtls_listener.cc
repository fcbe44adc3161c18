#include "posecast/service/udp/dtls_listener.h"

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

namespace posecast {
namespace {

// A cookie is good in the period that it was made in, and in the next.
constexpr std::chrono::seconds kCookiePeriod{15};

}  // namespace

DtlsListener::DtlsListener() {
  if (RAND_bytes(secret_.data(), static_cast<int>(secret_.size())) != 1)
    throw std::runtime_error("the system gives no random numbers");
}

DtlsListener::Cookie DtlsListener::MakeCookie(int age) const {
  const std::string text =
      fmt::format("{} {}", std::chrono::steady_clock::now().time_since_epoch() / kCookiePeriod - age, peer_);
  std::array<uint8_t, EVP_MAX_MD_SIZE> digest{};
  if (HMAC(EVP_sha256(), secret_.data(), static_cast<int>(secret_.size()),
           reinterpret_cast<const uint8_t*>(text.data()), text.size(), digest.data(), nullptr) == nullptr) {
    throw std::bad_alloc();
  }
  Cookie cookie;
  std::copy_n(digest.begin(), cookie.size(), cookie.begin());
  return cookie;
}

int DtlsListener::GenerateCookie(SSL* ssl, uint8_t* cookie, unsigned* size) {
  const auto* self = static_cast<const DtlsListener*>(SSL_get_app_data(ssl));
  if (self == nullptr) return 0;
  std::ranges::copy(self->MakeCookie(0), cookie);
  *size = sizeof(Cookie);
  return 1;
}

int DtlsListener::VerifyCookie(SSL* ssl, const uint8_t* cookie, unsigned size) {
  // OpenSSL asks again when the handshake goes on, by which time the listener has let the connection go.
  const auto* self = static_cast<const DtlsListener*>(SSL_get_app_data(ssl));
  if (self == nullptr) return 1;
  const auto matches = [&](int age) { return CRYPTO_memcmp(self->MakeCookie(age).data(), cookie, size) == 0; };
  return size == sizeof(Cookie) && (matches(0) || matches(1)) ? 1 : 0;
}

std::unique_ptr<internal::DtlsConnection> DtlsListener::Listen(std::string_view datagram, const std::string& peer,
                                                               SSL_CTX& context,
                                                               internal::DtlsConnection::Transmit reply) {
  // The context is another once the certificate has been renewed.
  if (listening_ == nullptr || SSL_get_SSL_CTX(listening_->ssl()) != &context) {
    SSL_CTX_set_cookie_generate_cb(&context, GenerateCookie);
    SSL_CTX_set_cookie_verify_cb(&context, VerifyCookie);
    internal::SslPointer ssl(SSL_new(&context), SSL_free);
    if (ssl == nullptr) return nullptr;
    SSL_set_app_data(ssl.get(), this);
    listening_ =
        std::make_unique<internal::DtlsConnection>(std::move(ssl), [this](std::string_view bytes) { reply_(bytes); });
  }
  peer_ = peer;
  reply_ = std::move(reply);
  if (!listening_->Listen(datagram)) return nullptr;
  SSL_set_app_data(listening_->ssl(), nullptr);
  return std::move(listening_);
}

}  // namespace posecast
