#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace posecast {

// What tokens are signed with. The key decides the algorithm, and never the token.
class TokenKey {
 public:
  // A PEM key, public or private, of RSA or P-256; or any other text, as a shared secret.
  static absl::StatusOr<TokenKey> Parse(std::string_view text);
  static absl::StatusOr<TokenKey> Read(const std::filesystem::path& file);

  // As a JWT names it.
  std::string_view algorithm() const;
  // A public key cannot.
  absl::StatusOr<std::string> Sign(const std::string& bytes) const;
  bool HasSigned(const std::string& bytes, const std::string& signature) const;

  bool operator==(const TokenKey&) const = default;

 private:
  enum class Kind : uint8_t { kSecret, kRsa, kElliptic };

  Kind kind_ = Kind::kSecret;
  std::string private_;
  std::string public_;
};

}  // namespace posecast
