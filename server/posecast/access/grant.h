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

// Each may do all that those before it may.
enum class Role : uint8_t { kViewer, kController, kAdmin };

std::string_view NameOf(Role role);
std::optional<Role> RoleNamed(std::string_view name);

// Since 1970, as tokens count time.
double WallSeconds();

// What a token allows.
struct Grant {
  // What every caller has on a server that takes no tokens.
  static Grant Everything() { return {.role = Role::kAdmin, .worlds = {"*"}}; }

  absl::Status Check() const;
  bool Covers(std::string_view world) const;
  // The part of `asked` that is within its view.
  Interest Confine(Interest asked) const;

  Role role = Role::kViewer;
  std::vector<std::string> worlds;  // Names, of which one that ends in '*' stands for all that start so.
  std::string subject;              // Who holds it. A viewer subscribes by this name.
  // The most that it may see: `characters`, and up to `nearest` within `radius` of `around` or `centre`.
  std::optional<Interest> view;
  std::optional<double> issued_at;
  double expires_at = std::numeric_limits<double>::infinity();
  uint64_t token_id = 0;  // A hash of the claims, in a grant that was read from a token.
};

}  // namespace posecast
