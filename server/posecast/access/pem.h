// Keys and certificates, as OpenSSL reads them.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <openssl/types.h>

namespace posecast::pem {

struct Free {
  void operator()(EVP_PKEY* key) const;
  void operator()(X509* certificate) const;
};
using Key = std::unique_ptr<EVP_PKEY, Free>;
using Certificate = std::unique_ptr<X509, Free>;

// A small file's text, however an editor saved it. An error names the file, and nothing in it.
absl::StatusOr<std::string> ReadSecretFile(const std::filesystem::path& file);

// Null if there is none, or it takes a password.
Key PrivateKey(std::string_view text);
Key PublicKey(std::string_view text);
std::string PublicText(const EVP_PKEY& key);
// None if any of them is damaged.
std::vector<Certificate> Certificates(std::string_view text);

}  // namespace posecast::pem
