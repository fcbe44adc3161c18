#include "posecast/access/pem.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include "posecast/diagnostics/utf8.h"
#include "posecast/import/files.h"

namespace posecast::pem {
namespace {

constexpr uintmax_t kMaxPemBytes = 1 << 20;

// Frees a buffer, and clears OpenSSL's queue of errors. Any error that was left in this thread's queue would be blamed
// on its next TLS connection.
struct BufferDeleter {
  void operator()(BIO* stream) const {
    BIO_free(stream);
    ERR_clear_error();
  }
};
using Buffer = std::unique_ptr<BIO, BufferDeleter>;

// Returns a buffer that reads from `text`, without copying it.
Buffer BufferOver(std::string_view text) { return Buffer(BIO_new_mem_buf(text.data(), static_cast<int>(text.size()))); }

// Refuses to give a password. Without this callback, OpenSSL would ask for one at the terminal.
int NoPassword(char* /*buffer*/, int /*size*/, int /*is_writing*/, void* /*data*/) { return -1; }

}  // namespace

void Deleter::operator()(EVP_PKEY* key) const { EVP_PKEY_free(key); }
void Deleter::operator()(X509* certificate) const { X509_free(certificate); }

absl::StatusOr<std::string> ReadSecretFile(const std::filesystem::path& file) {
  absl::StatusOr<std::string> bytes = ReadFile(file, kMaxPemBytes);
  if (bytes.ok()) return DecodeText(*std::move(bytes));
  return absl::InvalidArgumentError(fmt::format("{}: {}", file.string(), std::string(bytes.status().message())));
}

Key ParsePrivateKey(std::string_view text) {
  return Key(PEM_read_bio_PrivateKey(BufferOver(text).get(), nullptr, NoPassword, nullptr));
}

Key ParsePublicKey(std::string_view text) {
  return Key(PEM_read_bio_PUBKEY(BufferOver(text).get(), nullptr, NoPassword, nullptr));
}

std::string FormatPublicKey(const EVP_PKEY& key) {
  const Buffer buffer(BIO_new(BIO_s_mem()));
  PEM_write_bio_PUBKEY(buffer.get(), &key);
  std::string text(BIO_ctrl_pending(buffer.get()), '\0');
  BIO_read(buffer.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

std::vector<Certificate> ParseCertificates(std::string_view text) {
  const Buffer buffer = BufferOver(text);
  std::vector<Certificate> certificates;
  while (X509* next = PEM_read_bio_X509(buffer.get(), nullptr, NoPassword, nullptr)) certificates.emplace_back(next);
  // After the last certificate, OpenSSL reports that it has found no further start line. Any other error is damage.
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) certificates.clear();
  return certificates;
}

}  // namespace posecast::pem
