#include "posecast/stream/visibility/view_rules.h"

#include <algorithm>

#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/rig/references.h"
#include "posecast/world/world_view.h"

namespace posecast {
namespace {

constexpr size_t kMaxOwned = 16;  // The most characters that one subscriber may own, for prediction.
constexpr size_t kMaxSubscriberNameBytes = 256;

// Sorts a list of ids and removes repeats. It fails if the list is too long.
absl::Status SortIds(std::vector<CharacterId>& ids) {
  if (ids.size() > kMaxCharacters)
    return absl::ResourceExhaustedError(fmt::format("a list has more than the limit of {} characters", kMaxCharacters));
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckSubscriberName(const std::string& name) {
  if (name.size() <= kMaxSubscriberNameBytes) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("a subscriber's name has at most {} bytes", kMaxSubscriberNameBytes));
}

absl::Status Normalize(Interest& interest) {
  const auto is_distance = [](double metres) { return metres >= 0 && metres <= kMaxDistance; };
  if (interest.tier_distances.empty()) interest.tier_distances = {15, 40};
  if (!is_distance(interest.radius.value_or(0)) ||
      !is_distance(glm::length(interest.centre.value_or(glm::dvec3(0.0))))) {
    return absl::InvalidArgumentError(
        fmt::format("a radius, and a centre's distance from the origin, must be from 0 to {:g} m", kMaxDistance));
  }
  if (interest.tier_distances.size() > 16 || !std::ranges::all_of(interest.tier_distances, is_distance) ||
      !std::ranges::is_sorted(interest.tier_distances)) {
    return absl::InvalidArgumentError("'tier_distances' must be up to 16 rising distances");
  }
  if (interest.nearest > 0 && !interest.radius) return absl::InvalidArgumentError("'nearest' needs a 'radius'");
  if (interest.bytes_per_second != 0 && !(interest.bytes_per_second >= 1000 && interest.bytes_per_second <= 1e12)) {
    return absl::InvalidArgumentError("'bytes_per_second' must be from 1000 to 1e12, or 0 for no limit");
  }
  return interest.characters ? SortIds(*interest.characters) : absl::OkStatus();
}

absl::Status Normalize(ViewRule& rule) {
  if (rule.interest) POSECAST_TRY(Normalize(*rule.interest));
  if (rule.only) POSECAST_TRY(SortIds(*rule.only));
  if (rule.owned.size() > kMaxOwned)
    return absl::ResourceExhaustedError(fmt::format("a subscriber owns at most {} characters", kMaxOwned));
  POSECAST_TRY(SortIds(rule.owned));
  return SortIds(rule.hidden);
}

absl::Status ViewRules::Set(const std::string& name, std::optional<ViewRule> rule) {
  POSECAST_TRY(CheckSubscriberName(name));
  if (rule) POSECAST_TRY(Normalize(*rule));
  if (!rule && name.empty()) rule.emplace();
  const auto found = rules_.find(name);
  const std::shared_ptr<const ViewRule> before = found != rules_.end() ? found->second : nullptr;
  if (before != nullptr ? rule == *before : !rule) return absl::OkStatus();
  if (before == nullptr && rules_.size() > kMaxRules)
    return absl::ResourceExhaustedError(fmt::format("the world is at its limit of {} rules", kMaxRules));

  // A rule that has come and gone between two ticks has changed nothing.
  if (const auto change = changes_.try_emplace(name, before).first; !rule && change->second == nullptr)
    changes_.erase(change);
  if (rule) {
    rules_[name] = std::make_shared<const ViewRule>(*std::move(rule));
  } else {
    rules_.erase(found);
  }
  return absl::OkStatus();
}

const ViewRule* ViewRules::Find(const std::string& name) const {
  const auto found = rules_.find(name);
  return found != rules_.end() ? found->second.get() : nullptr;
}

const ViewRule& ViewRules::For(const std::string& name) const {
  POSECAST_ASSERT(!rules_.empty() && rules_.begin()->first.empty());
  const ViewRule* own = Find(name);
  return own != nullptr ? *own : *rules_.begin()->second;
}

}  // namespace posecast
