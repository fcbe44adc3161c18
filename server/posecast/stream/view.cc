#include "posecast/stream/view.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "posecast/rig/references.h"
#include "posecast/wire/internal/try.h"

namespace posecast {
namespace {

// What is in view, or in a tier, stays until it is this much further than the edge.
constexpr double kHysteresis = 1.1;
constexpr size_t kMaxOwned = 16;

absl::Status SortIds(std::vector<CharacterId>& ids) {
  if (ids.size() > kMaxCharacters)
    return absl::ResourceExhaustedError(fmt::format("a list has more than the limit of {} characters", kMaxCharacters));
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  return absl::OkStatus();
}

uint32_t TierAt(double distance, const Interest& interest) {
  return static_cast<uint32_t>(std::ranges::lower_bound(interest.tier_distances, distance) -
                               interest.tier_distances.begin());
}

}  // namespace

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

bool View::Wishes::Allows(CharacterId id) const {
  return (!rule.only || std::ranges::binary_search(*rule.only, id)) && !std::ranges::binary_search(rule.hidden, id);
}

bool View::Wishes::Lists(CharacterId id) const {
  return Allows(id) && (interest.characters ? std::ranges::binary_search(*interest.characters, id) : !interest.radius);
}

bool View::Contains(CharacterId id) const { return std::ranges::binary_search(seen_, id, {}, &Seen::id); }

bool View::WouldContain(CharacterId id, const glm::dvec3& position, const Wishes& wishes) const {
  const std::optional<double>& radius = wishes.interest.radius;
  return wishes.Lists(id) || (wishes.Allows(id) && radius && centre_ && glm::distance(position, *centre_) <= *radius);
}

void View::Resume(std::vector<CharacterId> ids) {
  std::ranges::sort(ids);
  for (const CharacterId id : ids) {
    if (seen_.empty() || id > seen_.back().id) seen_.push_back({.id = id, .has_had_events = true});
  }
}

// Following one who is hidden would tell where it is.
void View::MoveCentre(const World& world, const Wishes& wishes) {
  const Interest& interest = wishes.interest;
  const std::optional<size_t> place = wishes.Allows(interest.around) ? world.PlaceOf(interest.around) : std::nullopt;
  if (place) {
    centre_ = world.position_at(*place);
  } else if (interest.around == 0 || interest.centre) {
    centre_ = interest.centre;
  }
  if (!centre_ && interest.radius && interest.around == 0) centre_ = glm::dvec3(0.0);
}

// With a limit on how many, the search starts a little beyond the last of them last time, and widens if it must.
std::vector<View::Candidate> View::FindNearby(const World& world, Grid& grid, const Wishes& wishes) {
  struct Ranked {
    Candidate candidate;
    double rank;
  };
  std::vector<Candidate> nearby;
  if (!wishes.interest.radius || !centre_) return nearby;
  const double radius = *wishes.interest.radius;
  const size_t most = wishes.interest.nearest > 0 ? wishes.interest.nearest : SIZE_MAX;
  thread_local std::vector<Ranked> ranked;
  // Holds `search` at the places of those in view.
  thread_local std::vector<uint64_t> marks;
  thread_local uint64_t search = 0;
  marks.resize(std::max(marks.size(), world.characters().size()));
  ++search;
  for (const Seen& seen : seen_) {
    if (const std::optional<size_t> place = world.PlaceOf(seen.id)) marks[*place] = search;
  }

  double reach = most != SIZE_MAX ? std::min(1.1 * last_rank_ + 0.1, radius) : radius;
  for (;; reach = std::min(2 * reach, radius)) {
    ranked.clear();
    grid.VisitWithin(reach * kHysteresis, *centre_, [&](size_t place, double distance) {
      const CharacterId id = world.characters()[place];
      const double rank = distance / (marks[place] == search ? kHysteresis : 1);
      if (rank <= reach && wishes.Allows(id) && !wishes.Lists(id))
        ranked.push_back({{static_cast<uint32_t>(place), distance}, rank});
    });
    if (ranked.size() >= most || reach == radius) break;
  }
  last_rank_ = radius;
  if (ranked.size() >= most) {
    std::ranges::nth_element(ranked, ranked.begin() + static_cast<ptrdiff_t>(most - 1), {}, &Ranked::rank);
    ranked.resize(most);
    last_rank_ = ranked.back().rank;
  }
  nearby.resize(ranked.size());
  std::ranges::transform(ranked, nearby.begin(), &Ranked::candidate);
  return nearby;
}

std::vector<View::Candidate> View::FindAll(const World& world, Grid& grid, const Wishes& wishes) {
  std::vector<Candidate> found = FindNearby(world, grid, wishes);
  const auto add = [&](size_t place) {
    if (!wishes.Allows(world.characters()[place])) return;
    found.push_back({static_cast<uint32_t>(place), centre_ ? glm::distance(world.position_at(place), *centre_) : 0});
  };
  const auto& listed =
      wishes.interest.characters || wishes.interest.radius ? wishes.interest.characters : wishes.rule.only;
  if (listed) {
    for (const CharacterId id : *listed) {
      if (const std::optional<size_t> place = world.PlaceOf(id)) add(*place);
    }
  } else if (!wishes.interest.radius) {
    for (size_t place = 0; place < world.characters().size(); ++place) add(place);
  }
  if (wishes.interest.radius) std::ranges::sort(found, {}, &Candidate::place);
  return found;
}

std::vector<Seen> View::Admit(const World& world, std::span<const Candidate> found) {
  const auto id_of = [&](const Candidate& candidate) { return world.characters()[candidate.place]; };
  std::vector<Seen> left;
  if (std::ranges::equal(seen_, found, {}, &Seen::id, id_of)) return left;
  std::vector<Seen> before = std::exchange(seen_, {});
  seen_.reserve(found.size());
  auto old = before.begin();
  for (const Candidate& candidate : found) {
    const CharacterId id = id_of(candidate);
    for (; old != before.end() && old->id < id; ++old) left.push_back(std::move(*old));
    seen_.push_back(old != before.end() && old->id == id ? std::move(*old++) : Seen{id});
  }
  std::move(old, before.end(), std::back_inserter(left));
  return left;
}

std::vector<Seen> View::Update(const World& world, Grid& grid, const Wishes& wishes) {
  MoveCentre(world, wishes);
  const std::vector<Candidate> found = FindAll(world, grid, wishes);
  std::vector<Seen> left = Admit(world, found);
  for (size_t i = 0; i < found.size(); ++i) {
    const auto [place, distance] = found[i];
    Seen& seen = seen_[i];
    const uint32_t tier = TierAt(distance, wishes.interest);
    seen.place = place;
    seen.distance = distance;
    seen.distance_tier =
        seen.is_listed ? std::clamp(seen.distance_tier, TierAt(distance / kHysteresis, wishes.interest), tier) : tier;
    seen.keeps_full_detail = world.character_at(place).appearance.keeps_full_detail;
    seen.least_tier =
        seen.keeps_full_detail
            ? 0
            : std::min(std::max(seen.distance_tier + wishes.penalty, wishes.interest.finest_tier), wishes.last_tier);
  }
  return left;
}

}  // namespace posecast
