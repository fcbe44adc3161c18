// What a token allows its holder to do and to see. docs/access.md describes the roles and views.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>

#include "posecast/wire/interest.h"

namespace posecast {

// The roles, in rising order: each may do all that the roles before it may.
enum class Role : uint8_t { kViewer, kController, kAdmin };

// These two convert between a role and its name in a token, such as "viewer".
std::string_view NameOf(Role role);
std::optional<Role> RoleNamed(std::string_view name);

// Returns the present time in seconds since 1970, which is how tokens count time.
double WallSeconds();

// What a token's holder is allowed to do and see: the token's claims, parsed.
struct Grant {
  // Returns the grant that every caller has on a server that takes no tokens.
  static Grant Everything() { return {.role = Role::kAdmin, .worlds = {"*"}}; }

  // Fails if the fields do not make a valid token. It does not look at the times.
  absl::Status Check() const;
  // Returns whether `worlds` matches `world`.
  bool Covers(std::string_view world) const;
  // Narrows a subscriber's interest to the part that `view` allows.
  Interest Confine(Interest asked) const;

  Role role = Role::kViewer;
  std::vector<std::string> worlds;  // The worlds' names. A name that ends in '*' matches all names with that prefix.
  std::string subject;              // The holder's name. A viewer subscribes under this name.
  // The most that a viewer may see: the listed `characters`, and up to `nearest` more within `radius` of `around` or
  // `centre`. Without a view, the token puts no limit on that.
  std::optional<Interest> view;
  std::optional<double> issued_at;                              // In seconds since 1970.
  double expires_at = std::numeric_limits<double>::infinity();  // In seconds since 1970.
  uint64_t token_id = 0;  // A hash of the claims. It is set only in a grant that was read from a token.
};

}  // namespace posecast
