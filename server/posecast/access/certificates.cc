#include "posecast/access/certificates.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <ctime>
#include <system_error>

#include <fmt/core.h>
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

}  // namespace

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
  if (!files_.client_ca.empty() && pem::ParseCertificates(authorities).empty())
    return NoCertificateError(files_.client_ca);

  POSECAST_TRY(identity_.Replace(identity));
  POSECAST_TRY(client_ca_.Replace(authorities));
  expires_at_ = ExpiryOf(*chain.front());
  return true;
}

}  // namespace posecast
