// A key that signs or verifies tokens.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace posecast {

// A shared secret, an RSA key or a P-256 key. The key alone decides the algorithm, so a forged token cannot choose a
// weaker one.
class TokenKey {
 public:
  // Parses a public or private key in PEM. Any other text of at least 32 bytes is taken as a shared secret, unless it
  // looks like a key in another format.
  static absl::StatusOr<TokenKey> Parse(std::string_view text);
  // Calls Parse() with a file's text.
  static absl::StatusOr<TokenKey> Read(const std::filesystem::path& file);

  // Returns the algorithm as a JWT names it: "HS256", "RS256" or "ES256".
  std::string_view algorithm() const;
  // Returns the raw signature of the bytes. Fails if this is only a public key.
  absl::StatusOr<std::string> Sign(const std::string& bytes) const;
  // Returns whether `signature` is this key's raw signature of the bytes.
  bool Verify(const std::string& bytes, const std::string& signature) const;

  bool operator==(const TokenKey&) const = default;

 private:
  enum class Kind : uint8_t { kSecret, kRsa, kElliptic };

  Kind kind_ = Kind::kSecret;
  std::string private_;  // The secret, or the private key in PEM. It is empty for a public key.
  std::string public_;   // The public key in PEM. It is empty for a secret.
};

}  // namespace posecast
