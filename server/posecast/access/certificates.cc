#include "posecast/access/certificates.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <ctime>
#include <span>
#include <system_error>

#include <fmt/core.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>

#include "posecast/access/pem.h"
#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"

namespace posecast {
namespace {

absl::Status NoCertificateError(const std::filesystem::path& file) {
  return absl::InvalidArgumentError(fmt::format("{} has no PEM certificate, or one that is damaged", file.string()));
}

// Returns when the certificate expires, in seconds since 1970, or 0 if that cannot be read.
double ExpiryOf(const X509& certificate) {
  std::tm time{};
  return ASN1_TIME_to_tm(X509_get0_notAfter(&certificate), &time) == 1 ? static_cast<double>(timegm(&time)) : 0;
}

// Returns the settings of a server that presents `chain`. With any `client_authorities`, it requires a client's
// certificate that one of them has signed. Returns null if OpenSSL refuses them, as it does a key that is too weak.
std::shared_ptr<SSL_CTX> MakeServerContext(const SSL_METHOD* method, std::span<const pem::Certificate> chain,
                                           EVP_PKEY& key, std::span<const pem::Certificate> client_authorities) {
  std::shared_ptr<SSL_CTX> owner(SSL_CTX_new(method), SSL_CTX_free);
  SSL_CTX* context = owner.get();
  const bool is_dtls = method == DTLS_server_method();
  // Version 1.2 is held to the ciphers that gRPC uses, and 1.3 has only such ciphers. ChaCha20 adds 8 bytes less to
  // each datagram than AES does.
  const char* ciphers = is_dtls ? "ECDHE+CHACHA20:ECDHE+AESGCM" : "ECDHE+AESGCM:ECDHE+CHACHA20";
  bool is_valid = context != nullptr &&
                  SSL_CTX_set_min_proto_version(context, is_dtls ? DTLS1_2_VERSION : TLS1_2_VERSION) == 1 &&
                  SSL_CTX_use_certificate(context, chain.front().get()) == 1 &&
                  SSL_CTX_use_PrivateKey(context, &key) == 1 && SSL_CTX_set_cipher_list(context, ciphers) == 1;
  for (const pem::Certificate& issuer : chain.subspan(1))
    is_valid = is_valid && SSL_CTX_add1_chain_cert(context, issuer.get()) == 1;
  for (const pem::Certificate& authority : client_authorities) {
    is_valid = is_valid && X509_STORE_add_cert(SSL_CTX_get_cert_store(context), authority.get()) == 1 &&
               SSL_CTX_add_client_CA(context, authority.get()) == 1;
  }
  if (!is_valid) return nullptr;
  if (!client_authorities.empty())
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  // A stream is one long connection, so resuming TLS sessions would gain nothing.
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  if (is_dtls) SSL_CTX_set_options(context, SSL_OP_CIPHER_SERVER_PREFERENCE);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  return owner;
}

}  // namespace

std::shared_ptr<SSL_CTX> Certificates::context() const {
  const std::lock_guard lock(mutex_);
  return context_;
}

std::shared_ptr<SSL_CTX> Certificates::dtls_context() const {
  const std::lock_guard lock(mutex_);
  return dtls_context_;
}

std::shared_ptr<SSL_CTX> MakeSelfSignedDtlsContext() {
  constexpr int kDays = 36'500;
  const pem::Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  const pem::Certificate certificate(X509_new());
  X509* made = certificate.get();
  const bool is_made = key != nullptr && made != nullptr &&
                       X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC,
                                                  reinterpret_cast<const uint8_t*>("posecast"), -1, -1, 0) == 1 &&
                       X509_set_issuer_name(made, X509_get_subject_name(made)) == 1 &&
                       X509_gmtime_adj(X509_getm_notBefore(made), 0) != nullptr &&
                       X509_time_adj_ex(X509_getm_notAfter(made), kDays, 0, nullptr) != nullptr &&
                       X509_set_pubkey(made, key.get()) == 1 && X509_sign(made, key.get(), EVP_sha256()) > 0;
  return is_made ? MakeServerContext(DTLS_server_method(), {&certificate, 1}, *key, {}) : nullptr;
}

Certificates::MemoryFile::~MemoryFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::string Certificates::MemoryFile::path() const {
  POSECAST_ASSERT(descriptor_ >= 0);
  return fmt::format("/proc/self/fd/{}", descriptor_);
}

absl::Status Certificates::MemoryFile::Replace(const std::string& text) {
  // The text goes into a new file, which then takes over the old descriptor, and so the old path.
  const int replacement = memfd_create("tls", MFD_CLOEXEC);
  const bool is_done = replacement >= 0 && write(replacement, text.data(), text.size()) == std::ssize(text) &&
                       (descriptor_ < 0 || dup3(replacement, descriptor_, O_CLOEXEC) >= 0);
  const std::error_code error(errno, std::generic_category());
  if (is_done && descriptor_ < 0) descriptor_ = replacement;
  if (replacement >= 0 && replacement != descriptor_) close(replacement);
  if (!is_done) return absl::ResourceExhaustedError("cannot keep the certificates: " + error.message());
  text_ = text;
  return absl::OkStatus();
}

absl::StatusOr<bool> Certificates::Reload() {
  POSECAST_ASSIGN(const std::string chain_text, pem::ReadSecretFile(files_.certificate));
  POSECAST_ASSIGN(const std::string key_text, pem::ReadSecretFile(files_.key));
  std::string authorities;
  if (!files_.client_ca.empty()) {
    POSECAST_ASSIGN(authorities, pem::ReadSecretFile(files_.client_ca));
  }
  const std::string identity = key_text == chain_text ? key_text : chain_text + '\n' + key_text;
  if (identity == identity_.text() && authorities == client_ca_.text()) return false;

  const std::vector<pem::Certificate> chain = pem::ParseCertificates(chain_text);
  if (chain.empty()) return NoCertificateError(files_.certificate);
  const pem::Key key = pem::ParsePrivateKey(key_text);
  if (key == nullptr)
    return absl::InvalidArgumentError(files_.key.string() + " has no PEM private key, or one that takes a password");
  if (EVP_PKEY_eq(X509_get0_pubkey(chain.front().get()), key.get()) != 1)
    return absl::InvalidArgumentError(fmt::format("{} is not the key of the first certificate in {}",
                                                  files_.key.string(), files_.certificate.string()));
  const std::vector<pem::Certificate> client_authorities = pem::ParseCertificates(authorities);
  if (!files_.client_ca.empty() && client_authorities.empty()) return NoCertificateError(files_.client_ca);
  std::shared_ptr<SSL_CTX> context = MakeServerContext(TLS_server_method(), chain, *key, client_authorities);
  std::shared_ptr<SSL_CTX> dtls_context = MakeServerContext(DTLS_server_method(), chain, *key, client_authorities);
  if (context == nullptr || dtls_context == nullptr)
    return absl::InvalidArgumentError("OpenSSL refuses " + files_.certificate.string() + "; is its key too weak?");

  POSECAST_TRY(identity_.Replace(identity));
  POSECAST_TRY(client_ca_.Replace(authorities));
  expires_at_ = ExpiryOf(*chain.front());
  const std::lock_guard lock(mutex_);
  context_ = std::move(context);
  dtls_context_ = std::move(dtls_context);
  return true;
}

}  // namespace posecast
