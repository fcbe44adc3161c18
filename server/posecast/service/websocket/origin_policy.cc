#include "posecast/service/websocket/origin_policy.h"

#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/service/address.h"

namespace posecast {
namespace {

// The parts of an origin.
struct WebOrigin {
  std::string ToString() const { return scheme + "://" + address.ToString(); }

  std::string scheme;
  Address address;
};

// Parses SCHEME://HOST or SCHEME://HOST:PORT, in any letter case.
std::optional<WebOrigin> ParseOrigin(std::string_view text) {
  const std::string origin = absl::AsciiStrToLower(absl::StripSuffix({text.data(), text.size()}, "/"));
  const size_t end = origin.find("://");
  // Address::Parse would read a missing host as this machine.
  if (end == 0 || end == std::string::npos || origin.find_first_not_of(":0123456789", end + 3) == std::string::npos)
    return std::nullopt;
  const std::string scheme = origin.substr(0, end);
  const absl::StatusOr<Address> address = Address::Parse(origin.substr(end + 3), scheme == "https" ? 443 : 80);
  return address.ok() ? std::optional(WebOrigin{scheme, *address}) : std::nullopt;
}

}  // namespace

absl::StatusOr<OriginPolicy> OriginPolicy::Create(const std::vector<std::string>& origins, bool takes_tokens) {
  OriginPolicy policy;
  for (const std::string& text : origins) {
    const std::optional<WebOrigin> origin = ParseOrigin(text);
    if (text == "*" && !takes_tokens) {
      return absl::FailedPreconditionError(
          "the origin '*' would let every web page read this server, so it takes tokens (--token-key)");
    }
    if (text != "*" && !origin) {
      return absl::InvalidArgumentError(
          fmt::format("{} is not an origin such as https://play.example.com", Quoted(text)));
    }
    policy.origins_.insert(origin ? origin->ToString() : text);
  }
  return policy;
}

bool OriginPolicy::Allows(std::string_view origin) const {
  if (origins_.contains("*")) return true;
  const std::optional<WebOrigin> parsed = ParseOrigin(origin);
  if (!parsed) return false;
  const bool is_local = (parsed->scheme == "http" || parsed->scheme == "https") && parsed->address.is_loopback();
  return is_local || origins_.contains(parsed->ToString());
}

}  // namespace posecast
