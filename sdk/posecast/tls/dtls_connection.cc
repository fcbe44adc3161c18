#include "posecast/tls/dtls_connection.h"

#include <algorithm>
#include <array>
#include <utility>

#include <openssl/err.h>

namespace posecast::internal {
namespace {

// A part of the handshake is repeated after the first of these times, and then at doubling waits up to the second.
constexpr unsigned kFirstRepeatMicroseconds = 250'000;
constexpr unsigned kLongestRepeatMicroseconds = 1'000'000;

// Where two fields are in the header of a record, as RFC 6347 lays it out.
constexpr size_t kEpochAt = 3;
constexpr size_t kRecordSizeAt = 11;

// Returns the big-endian number of two bytes at `offset`.
size_t NumberAt(std::string_view bytes, size_t offset) {
  return size_t{static_cast<uint8_t>(bytes[offset])} << 8 | static_cast<uint8_t>(bytes[offset + 1]);
}

unsigned NextRepeatWait(SSL* /*ssl*/, unsigned last) {
  return std::clamp(2 * last, kFirstRepeatMicroseconds, kLongestRepeatMicroseconds);
}

}  // namespace

const BIO_METHOD* DtlsConnection::BioMethod() {
  static const std::unique_ptr<BIO_METHOD, decltype(&BIO_meth_free)> method(
      [] {
        BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "datagrams");
        BIO_meth_set_write(made, [](BIO* bio, const char* bytes, int size) {
          static_cast<DtlsConnection*>(BIO_get_data(bio))->transmit_({bytes, static_cast<size_t>(size)});
          return size;
        });
        BIO_meth_set_read(made, [](BIO* bio, char* out, int room) {
          const std::string_view bytes = std::exchange(static_cast<DtlsConnection*>(BIO_get_data(bio))->incoming_, {});
          BIO_clear_retry_flags(bio);
          if (!bytes.empty()) return static_cast<int>(bytes.copy(out, room));
          BIO_set_retry_read(bio);
          return -1;
        });
        BIO_meth_set_ctrl(made, [](BIO* /*bio*/, int command, auto /*number*/, void* /*pointer*/) {
          return command == BIO_CTRL_FLUSH ? 1L : 0L;
        });
        return made;
      }(),
      BIO_meth_free);
  return method.get();
}

DtlsConnection::DtlsConnection(SslPointer ssl, Transmit transmit)
    : ssl_(std::move(ssl)), transmit_(std::move(transmit)) {
  BIO* bio = BIO_new(BioMethod());
  BIO_set_data(bio, this);
  SSL_set_bio(ssl_.get(), bio, bio);
  SSL_set_options(ssl_.get(), SSL_OP_NO_QUERY_MTU | SSL_OP_NO_RENEGOTIATION);
  SSL_set_mtu(ssl_.get(), kLargestUdpPayload);
  DTLS_set_timer_cb(ssl_.get(), NextRepeatWait);
}

void DtlsConnection::Connect() {
  ERR_clear_error();
  Check(SSL_connect(ssl_.get()));
}

bool DtlsConnection::Listen(std::string_view datagram) {
  const std::unique_ptr<BIO_ADDR, decltype(&BIO_ADDR_free)> unused(BIO_ADDR_new(), BIO_ADDR_free);
  incoming_ = datagram;
  const bool is_verified = DTLSv1_listen(ssl_.get(), unused.get()) == 1;
  incoming_ = {};
  ERR_clear_error();
  return is_verified;
}

void DtlsConnection::Accept(Transmit transmit) {
  transmit_ = std::move(transmit);
  Check(SSL_accept(ssl_.get()));
}

// OpenSSL ignores a record that it cannot authenticate, unless that is too short to hold the cipher's tag. Then it ends
// the connection, so anyone who could forge the other end's address could end it.
bool DtlsConnection::HasPlausibleRecords(std::string_view datagram) const {
  const SSL_CIPHER* cipher = SSL_get_current_cipher(ssl_.get());
  const bool has_nonce = cipher == nullptr || SSL_CIPHER_get_cipher_nid(cipher) != NID_chacha20_poly1305;
  const size_t least = EVP_GCM_TLS_TAG_LEN + (has_nonce && is_open() ? EVP_GCM_TLS_EXPLICIT_IV_LEN : 0);
  while (!datagram.empty()) {
    if (datagram.size() < DTLS1_RT_HEADER_LENGTH) return false;
    const size_t size = NumberAt(datagram, kRecordSizeAt);
    if (NumberAt(datagram, kEpochAt) > 0 && size < least) return false;
    datagram.remove_prefix(std::min(DTLS1_RT_HEADER_LENGTH + size, datagram.size()));
  }
  return true;
}

void DtlsConnection::Receive(std::string_view datagram, absl::FunctionRef<void(std::string_view)> handle) {
  if (!HasPlausibleRecords(datagram)) return;
  incoming_ = datagram;
  std::array<char, 2 * kLargestUdpPayload> plain;
  while (status_.ok()) {
    ERR_clear_error();
    const int size = SSL_read(ssl_.get(), plain.data(), plain.size());
    if (size <= 0) {
      Check(size);
      break;
    }
    handle({plain.data(), static_cast<size_t>(size)});
  }
  incoming_ = {};
}

void DtlsConnection::Send(std::string_view datagram) {
  if (!is_open()) return;
  ERR_clear_error();
  Check(SSL_write(ssl_.get(), datagram.data(), static_cast<int>(datagram.size())));
}

void DtlsConnection::Poll() {
  if (status_.ok() && DTLSv1_handle_timeout(ssl_.get()) < 0)
    status_ = absl::UnavailableError("the DTLS handshake has had no answer");
}

void DtlsConnection::Close() {
  if (is_open()) SSL_shutdown(ssl_.get());
  status_.Update(absl::UnavailableError("the connection has closed"));
}

void DtlsConnection::Check(int result) {
  const int error = SSL_get_error(ssl_.get(), result);
  if (error == SSL_ERROR_NONE || error == SSL_ERROR_WANT_READ) return;
  const auto verdict = SSL_get_verify_result(ssl_.get());
  const bool is_refused = verdict != X509_V_OK && SSL_get_verify_mode(ssl_.get()) != SSL_VERIFY_NONE;
  const char* reason = is_refused ? X509_verify_cert_error_string(verdict) : ERR_reason_error_string(ERR_get_error());
  status_ =
      absl::UnavailableError(reason != nullptr ? std::string("DTLS failed: ") + reason : "the connection has closed");
}

std::optional<std::string_view> FindClientRandom(std::string_view datagram) {
  using namespace std::string_view_literals;
  // RFC 6347 has this layout: a record's header, a handshake message's header, a version, and then the number.
  constexpr size_t kFragmentOffsetAt = DTLS1_RT_HEADER_LENGTH + 6;
  constexpr size_t kRandomAt = DTLS1_RT_HEADER_LENGTH + DTLS1_HM_HEADER_LENGTH + 2;
  const bool is_hello = datagram.size() >= kRandomAt + SSL3_RANDOM_SIZE && datagram[0] == SSL3_RT_HANDSHAKE &&
                        NumberAt(datagram, kEpochAt) == 0 && datagram[DTLS1_RT_HEADER_LENGTH] == SSL3_MT_CLIENT_HELLO &&
                        datagram.substr(kFragmentOffsetAt, 3) == "\0\0\0"sv;
  return is_hello ? std::optional(datagram.substr(kRandomAt, SSL3_RANDOM_SIZE)) : std::nullopt;
}

}  // namespace posecast::internal
