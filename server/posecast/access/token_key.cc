#include "posecast/access/token_key.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <jwt/jwt.hpp>
#include <openssl/crypto.h>
#include <openssl/err.h>

#include "posecast/access/pem.h"
#include "posecast/base/status_macros.h"

namespace posecast {
namespace {

// RFC 7518 requires these sizes.
constexpr size_t kMinSecretBytes = 32;
constexpr int kMinRsaBits = 2048;

// Returns whether `key` is an elliptic-curve key on NIST P-256.
bool IsP256(const EVP_PKEY& key) {
  std::array<char, 64> curve{};
  return EVP_PKEY_get_group_name(&key, curve.data(), curve.size(), nullptr) == 1 &&
         std::string_view(curve.data()) == "prime256v1";
}

// Returns whether a text that is not PEM looks like a key in another format. If a public key were taken for a shared
// secret, anyone who knew that key could sign tokens.
bool LooksLikeKey(const std::string& text) {
  const auto is_der = [](const std::string& bytes) {
    return bytes.starts_with("\x30\x82") || bytes.starts_with("\x30\x59\x30\x13");
  };
  std::string body = text;
  std::erase_if(body, absl::ascii_isspace);
  std::string decoded;
  const bool is_encoded_der = absl::Base64Unescape(body, &decoded) && decoded.size() > 256 && is_der(decoded);
  return text.starts_with("ssh-") || text.starts_with("ecdsa-") || text.starts_with("---- BEGIN SSH2") ||
         text.starts_with('{') || is_der(text) || is_encoded_der ||
         pem::ParsePublicKey("-----BEGIN PUBLIC KEY-----\n" + body + "\n-----END PUBLIC KEY-----\n") != nullptr;
}

}  // namespace

absl::StatusOr<TokenKey> TokenKey::Parse(std::string_view text) {
  TokenKey key;
  const std::string trimmed(absl::StripAsciiWhitespace({text.data(), text.size()}));
  if (trimmed.find("-----BEGIN") == std::string::npos) {
    if (LooksLikeKey(trimmed))
      return absl::InvalidArgumentError(
          "this looks like an SSH, JWK or DER key, or one without its PEM lines; convert it to PEM");
    if (trimmed.size() < kMinSecretBytes)
      return absl::InvalidArgumentError(
          fmt::format("a secret has at least {} bytes; make one with `openssl rand -hex 32`", kMinSecretBytes));
    key.private_ = trimmed;
    return key;
  }

  pem::Key parsed = pem::ParsePrivateKey(trimmed);
  if (parsed != nullptr) key.private_ = trimmed;
  if (parsed == nullptr) parsed = pem::ParsePublicKey(trimmed);
  if (parsed == nullptr)
    return absl::InvalidArgumentError("this is no public key, nor a private one without a password");
  const bool is_rsa = EVP_PKEY_id(parsed.get()) == EVP_PKEY_RSA;
  if (is_rsa ? EVP_PKEY_bits(parsed.get()) < kMinRsaBits : !IsP256(*parsed))
    return absl::InvalidArgumentError(fmt::format("a key must be P-256, or RSA of {} bits or more", kMinRsaBits));
  key.kind_ = is_rsa ? Kind::kRsa : Kind::kElliptic;
  key.public_ = pem::FormatPublicKey(*parsed);
  return key;
}

absl::StatusOr<TokenKey> TokenKey::Read(const std::filesystem::path& file) {
  POSECAST_ASSIGN(const std::string text, pem::ReadSecretFile(file));
  absl::StatusOr<TokenKey> key = Parse(text);
  if (key.ok()) return key;
  return absl::InvalidArgumentError(fmt::format("{}: {}", file.string(), std::string(key.status().message())));
}

std::string_view TokenKey::algorithm() const {
  if (kind_ == Kind::kSecret) return "HS256";
  return kind_ == Kind::kRsa ? "RS256" : "ES256";
}

absl::StatusOr<std::string> TokenKey::Sign(const std::string& bytes) const {
  if (private_.empty()) return absl::InvalidArgumentError("this is a public key; signing takes the private one");
  auto* sign = &jwt::HMACSign<jwt::algo::HS256>::sign;
  if (kind_ == Kind::kRsa) sign = &jwt::PEMSign<jwt::algo::RS256>::sign;
  if (kind_ == Kind::kElliptic) sign = &jwt::PEMSign<jwt::algo::ES256>::sign;
  const auto [signature, error] = sign(private_, bytes);
  if (error) return absl::InvalidArgumentError("cannot sign with this key: " + error.message());
  return signature;
}

bool TokenKey::Verify(const std::string& bytes, const std::string& signature) const {
  if (kind_ == Kind::kSecret) {
    // This compares in constant time. cpp-jwt's own comparison takes longer the more of a forgery is right.
    const absl::StatusOr<std::string> expected = Sign(bytes);
    return expected.ok() && expected->size() == signature.size() &&
           CRYPTO_memcmp(expected->data(), signature.data(), signature.size()) == 0;
  }
  auto* verify =
      kind_ == Kind::kRsa ? &jwt::PEMSign<jwt::algo::RS256>::verify : &jwt::PEMSign<jwt::algo::ES256>::verify;
  const auto [is_valid, error] = verify(public_, bytes, absl::WebSafeBase64Escape(signature));
  ERR_clear_error();
  return is_valid && !error;
}

}  // namespace posecast
