// Says which web pages may open a WebSocket to the server.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

namespace posecast {

// A browser lets any page connect to any server, and names that page's *origin* in a header. Without a check, a page on
// the internet could read a developer's local server, which takes no tokens.
class OriginPolicy {
 public:
  // Allows the pages of this machine, and the listed origins, such as "https://play.example.com". "*" allows all, and
  // is refused unless the server takes tokens.
  static absl::StatusOr<OriginPolicy> Create(const std::vector<std::string>& origins, bool takes_tokens);

  // Returns whether a request with this Origin header is allowed.
  bool Allows(std::string_view origin) const;

 private:
  std::set<std::string> origins_;  // Each is "*", or is in lower case and has a port.
};

}  // namespace posecast
