#include "posecast/access/token.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "posecast/base/hash.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/messages/call_metadata.h"

namespace posecast {
namespace {

using Claims = nlohmann::json;

constexpr const char* kAudience = "posecast";  // The value that a token's 'aud' claim must have.

// Encodes a token's header or claims as JSON in base64url.
std::string EncodePart(const Claims& claims) {
  return absl::WebSafeBase64Escape(claims.dump(-1, ' ', false, Claims::error_handler_t::replace));
}

// Reverses EncodePart(). A malformed part gives a value that is not an object.
Claims DecodePart(const std::string& part) {
  std::string text;
  return absl::WebSafeBase64Unescape(part, &text) ? Claims::parse(text, nullptr, false) : Claims();
}

// Serializes `view` as the value of a token's 'view' claim.
Claims WriteView(const Interest& view) {
  Claims claim = Claims::object();
  if (view.characters) claim["characters"] = *view.characters;
  if (view.radius) claim["radius"] = *view.radius;
  if (view.nearest > 0) claim["nearest"] = view.nearest;
  if (view.around != 0) claim["around"] = view.around;
  if (view.centre) claim["centre"] = {view.centre->x, view.centre->y, view.centre->z};
  return claim;
}

// Reads the 'view' claim. Throws a Claims::exception if a member is of the wrong type.
absl::StatusOr<Interest> ReadView(const Claims& claim) {
  Interest view;
  for (const auto& [name, value] : claim.get_ref<const Claims::object_t&>()) {
    if (name == "characters") {
      view.characters = value.get<std::vector<CharacterId>>();
      std::ranges::sort(*view.characters);
    } else if (name == "radius") {
      view.radius = value.get<double>();
    } else if (name == "nearest") {
      view.nearest = static_cast<uint32_t>(std::clamp(value.get<double>(), 1.0, 1e9));
    } else if (name == "around") {
      view.around = value.get<CharacterId>();
    } else if (name == "centre") {
      view.centre = {value.at(0).get<double>(), value.at(1).get<double>(), value.at(2).get<double>()};
    } else {
      // An unknown member is refused, since it may be a limit that was misspelled.
      return absl::InvalidArgumentError(fmt::format("a view has no {}", Quoted(name)));
    }
  }
  return view;
}

// Reads and checks the claims of a token whose signature is good. Throws a Claims::exception if a claim is missing or
// of the wrong type.
absl::StatusOr<Grant> ReadClaims(const Claims& claims, double now) {
  const Claims audience = claims.value("aud", Claims());
  if (audience.is_object() || std::ranges::find(audience, Claims(kAudience)) == audience.end())
    return absl::InvalidArgumentError("its audience, 'aud', is not 'posecast'");
  // Ejecting a viewer bars the tokens issued until then, so a token that is dated in the future would escape the bar.
  if (std::max(claims.value("nbf", now), claims.value("iat", now)) > now + wire::kMostClockLead)
    return absl::InvalidArgumentError("it is not valid yet");
  const std::optional<Role> role = RoleNamed(claims.at("role").get<std::string>());
  if (!role) return absl::InvalidArgumentError("its role is not admin, controller or viewer");

  Grant grant{.role = *role,
              .worlds = claims.at("worlds").get<std::vector<std::string>>(),
              .subject = claims.value("sub", ""),
              .expires_at = claims.at("exp").get<double>()};
  if (claims.contains("iat")) grant.issued_at = claims["iat"].get<double>();
  if (claims.contains("view")) {
    POSECAST_ASSIGN(grant.view, ReadView(claims["view"]));
  }
  if (now >= grant.expires_at) return absl::InvalidArgumentError("it has expired");
  POSECAST_TRY(grant.Check());
  return grant;
}

// Does the work of ReadToken(), which then gives every error the same code and prefix.
absl::StatusOr<Grant> VerifyAndRead(const std::string& token, std::span<const TokenKey> keys, double now) {
  const std::vector<std::string> parts = absl::StrSplit(token.substr(0, wire::kLongestToken + 1), '.');
  std::string signature;
  if (token.size() > wire::kLongestToken || parts.size() != 3 || !absl::WebSafeBase64Unescape(parts[2], &signature) ||
      signature.empty() || absl::WebSafeBase64Escape(signature) != parts[2])
    return absl::InvalidArgumentError("it is not a signed JWT");
  const auto signer =
      std::ranges::find_if(keys, [&](const TokenKey& key) { return key.Verify(parts[0] + '.' + parts[1], signature); });
  if (signer == keys.end()) return absl::InvalidArgumentError("none of this server's keys has signed it");
  try {
    const Claims header = DecodePart(parts[0]);
    if (header.at("alg") != signer->algorithm() || header.contains("crit"))
      return absl::InvalidArgumentError(fmt::format("its header must name {}, and no 'crit'", signer->algorithm()));
    POSECAST_ASSIGN(Grant grant, ReadClaims(DecodePart(parts[1]), now));
    grant.token_id = Hash(parts[1]);
    return grant;
  } catch (const Claims::exception&) {
    return absl::InvalidArgumentError("it lacks 'role', 'worlds' or 'exp', or a claim is of the wrong type");
  }
}

}  // namespace

absl::StatusOr<std::string> MintToken(const Grant& grant, const TokenKey& key) {
  POSECAST_TRY(grant.Check());
  if (!std::isfinite(grant.expires_at)) return absl::InvalidArgumentError("a token must expire");
  Claims claims = {
      {"aud", kAudience}, {"role", NameOf(grant.role)}, {"worlds", grant.worlds}, {"exp", grant.expires_at}};
  if (!grant.subject.empty()) claims["sub"] = grant.subject;
  if (grant.issued_at) claims["iat"] = *grant.issued_at;
  if (grant.view) claims["view"] = WriteView(*grant.view);

  const std::string body = EncodePart({{"alg", key.algorithm()}, {"typ", "JWT"}}) + '.' + EncodePart(claims);
  POSECAST_ASSIGN(const std::string signature, key.Sign(body));
  std::string token = body + '.' + absl::WebSafeBase64Escape(signature);
  if (token.size() <= wire::kLongestToken) return token;
  return absl::InvalidArgumentError(
      fmt::format("a token has at most {} characters; name fewer worlds or characters", wire::kLongestToken));
}

absl::StatusOr<Grant> ReadToken(const std::string& token, std::span<const TokenKey> keys, double now) {
  absl::StatusOr<Grant> grant = VerifyAndRead(token, keys, now);
  if (grant.ok()) return grant;
  return absl::UnauthenticatedError("the token is refused: " + std::string(grant.status().message()));
}

}  // namespace posecast
