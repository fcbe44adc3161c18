#include "posecast/access/grant.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/messages/call_metadata.h"

namespace posecast {
namespace {

constexpr std::array<std::string_view, 3> kRoleNames = {"viewer", "controller", "admin"};
constexpr size_t kMaxSubjectBytes = 256;

// Returns whether the text is "*", a world's name, or the start of a name followed by '*'.
bool IsWorldPattern(std::string_view pattern) {
  return pattern == "*" || wire::IsWorldName(pattern.substr(0, pattern.size() - (pattern.ends_with('*') ? 1 : 0)));
}

}  // namespace

std::string_view NameOf(Role role) { return kRoleNames[static_cast<size_t>(role)]; }

std::optional<Role> RoleNamed(std::string_view name) {
  const auto* found = std::ranges::find(kRoleNames, name);
  return found != kRoleNames.end() ? std::optional(static_cast<Role>(found - kRoleNames.begin())) : std::nullopt;
}

double WallSeconds() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

absl::Status Grant::Check() const {
  if (worlds.empty()) return absl::InvalidArgumentError("a token must name its worlds; '*' is all of them");
  if (const auto invalid = std::ranges::find_if_not(worlds, IsWorldPattern); invalid != worlds.end())
    return absl::InvalidArgumentError(
        fmt::format("{} is neither a world's name, nor the start of one and '*'", Quoted(*invalid)));
  if (role == Role::kViewer && subject.empty())
    return absl::InvalidArgumentError("a viewer's token must have a subject, which is its name as a subscriber");
  if (subject.size() > kMaxSubjectBytes)
    return absl::InvalidArgumentError(fmt::format("a subject has at most {} bytes", kMaxSubjectBytes));
  if (!view) return absl::OkStatus();
  if (role != Role::kViewer) return absl::InvalidArgumentError("only a viewer's token can have a view");
  if (!view->radius && (!view->characters || view->nearest > 0))
    return absl::InvalidArgumentError("a view has characters, or a radius; and 'nearest' needs a radius");
  const double radius = view->radius.value_or(0);
  return radius >= 0 && std::isfinite(radius) ? absl::OkStatus()
                                              : absl::InvalidArgumentError("a view's radius must be 0 or more");
}

bool Grant::Covers(std::string_view world) const {
  return std::ranges::any_of(worlds, [&](std::string_view pattern) {
    return pattern.ends_with('*') ? world.starts_with(pattern.substr(0, pattern.size() - 1)) : world == pattern;
  });
}

Interest Grant::Confine(Interest asked) const {
  if (!view) return asked;
  const bool wants_nearby = asked.radius || !asked.characters;
  std::vector<CharacterId> allowed = view->characters.value_or(std::vector<CharacterId>());
  std::ranges::sort(allowed);
  if (!asked.characters) asked.characters = allowed;
  std::erase_if(*asked.characters, [&](CharacterId id) { return !std::ranges::binary_search(allowed, id); });

  if (view->radius && wants_nearby) {
    asked.radius = std::min(asked.radius.value_or(*view->radius), *view->radius);
    if (view->nearest > 0) asked.nearest = asked.nearest > 0 ? std::min(asked.nearest, view->nearest) : view->nearest;
  } else {
    asked.radius.reset();
    asked.nearest = 0;
  }
  // The token decides the centre even without a radius. Otherwise a viewer could move the centre, and learn from a
  // character's tier how far that character is from it.
  asked.around = view->around;
  asked.centre = view->centre;
  return asked;
}

}  // namespace posecast
