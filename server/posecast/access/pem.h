// Reads and writes keys and certificates in the PEM format, through OpenSSL.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <openssl/types.h>

namespace posecast::pem {

// Frees OpenSSL's objects, for std::unique_ptr.
struct Deleter {
  void operator()(EVP_PKEY* key) const;
  void operator()(X509* certificate) const;
};
using Key = std::unique_ptr<EVP_PKEY, Deleter>;
using Certificate = std::unique_ptr<X509, Deleter>;

// Reads a file of up to 1 MiB as UTF-8 text, whichever encoding an editor saved it in. An error names the file, and
// never quotes what is in it.
absl::StatusOr<std::string> ReadSecretFile(const std::filesystem::path& file);

// These two parse a key from PEM `text`. They return null if there is no such key, or if it is password-protected.
Key ParsePrivateKey(std::string_view text);
Key ParsePublicKey(std::string_view text);
// Returns the public half of a key, as PEM.
std::string FormatPublicKey(const EVP_PKEY& key);
// Returns all the certificates in the text, or none if any of them is damaged.
std::vector<Certificate> ParseCertificates(std::string_view text);

}  // namespace posecast::pem
