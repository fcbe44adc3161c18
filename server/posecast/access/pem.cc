#include "posecast/access/pem.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include "posecast/import/files.h"

namespace posecast::pem {
namespace {

constexpr uintmax_t kMostPemBytes = 1 << 20;

// Errors that were left in the thread's queue would be blamed on its next TLS connection.
struct Close {
  void operator()(BIO* stream) const {
    BIO_free(stream);
    ERR_clear_error();
  }
};
using Buffer = std::unique_ptr<BIO, Close>;

Buffer Reading(std::string_view text) { return Buffer(BIO_new_mem_buf(text.data(), static_cast<int>(text.size()))); }

// Without this, OpenSSL would ask at the terminal.
int NoPassword(char* /*buffer*/, int /*size*/, int /*is_writing*/, void* /*data*/) { return -1; }

}  // namespace

void Free::operator()(EVP_PKEY* key) const { EVP_PKEY_free(key); }
void Free::operator()(X509* certificate) const { X509_free(certificate); }

absl::StatusOr<std::string> ReadSecretFile(const std::filesystem::path& file) {
  absl::StatusOr<std::string> bytes = ReadFile(file, kMostPemBytes);
  if (bytes.ok()) return DecodeText(*std::move(bytes));
  return absl::InvalidArgumentError(fmt::format("{}: {}", file.string(), std::string(bytes.status().message())));
}

Key PrivateKey(std::string_view text) {
  return Key(PEM_read_bio_PrivateKey(Reading(text).get(), nullptr, NoPassword, nullptr));
}

Key PublicKey(std::string_view text) {
  return Key(PEM_read_bio_PUBKEY(Reading(text).get(), nullptr, NoPassword, nullptr));
}

std::string PublicText(const EVP_PKEY& key) {
  const Buffer buffer(BIO_new(BIO_s_mem()));
  PEM_write_bio_PUBKEY(buffer.get(), &key);
  std::string text(BIO_ctrl_pending(buffer.get()), '\0');
  BIO_read(buffer.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

std::vector<Certificate> Certificates(std::string_view text) {
  const Buffer buffer = Reading(text);
  std::vector<Certificate> certificates;
  while (X509* next = PEM_read_bio_X509(buffer.get(), nullptr, NoPassword, nullptr)) certificates.emplace_back(next);
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) certificates.clear();
  return certificates;
}

}  // namespace posecast::pem
