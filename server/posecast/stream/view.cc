#include "posecast/stream/view.h"

#include <algorithm>
#include <utility>

namespace posecast {
namespace {

uint32_t TierAt(double distance, const Interest& interest) {
  return static_cast<uint32_t>(std::ranges::lower_bound(interest.tier_distances, distance) -
                               interest.tier_distances.begin());
}

}  // namespace

bool View::Allows(CharacterId id, const Wishes& wishes) const {
  return wishes.sight.Allows(id, centre_) && !std::ranges::binary_search(wishes.withheld, id);
}

bool View::Wishes::Lists(CharacterId id) const {
  return interest.characters ? std::ranges::binary_search(*interest.characters, id) : !interest.radius;
}

bool View::Contains(CharacterId id) const { return std::ranges::binary_search(seen_, id, {}, &Seen::id); }

bool View::WouldContain(CharacterId id, const glm::dvec3& position, const Wishes& wishes) const {
  const std::optional<double>& radius = wishes.interest.radius;
  return Allows(id, wishes) &&
         (wishes.Lists(id) || (radius && centre_ && glm::distance(position, *centre_) <= *radius));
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
  const std::optional<size_t> place =
      wishes.sight.RuleAllows(interest.around) ? world.PlaceOf(interest.around) : std::nullopt;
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
    // A resumed stream's list is the client's own word, which must not stretch its bounds.
    if (!seen.is_listed && wishes.sight.bounds() != nullptr) continue;
    if (const std::optional<size_t> place = world.PlaceOf(seen.id)) marks[*place] = search;
  }

  double reach = most != SIZE_MAX ? std::min(1.1 * last_rank_ + 0.1, radius) : radius;
  for (;; reach = std::min(2 * reach, radius)) {
    ranked.clear();
    grid.VisitWithin(reach * kHysteresis, *centre_, [&](size_t place, double distance) {
      const CharacterId id = world.characters()[place];
      const double rank = distance / (marks[place] == search ? kHysteresis : 1);
      ++considered_;
      if (rank <= reach && !wishes.Lists(id) && Allows(id, wishes))
        ranked.push_back({{static_cast<uint32_t>(place), distance}, rank});
    });
    if (ranked.size() >= most || reach == radius) break;
  }
  last_rank_ = radius;
  if (ranked.size() >= most) {
    // Ties go by id, since the grid's order depends on characters that are hidden.
    std::ranges::nth_element(ranked, ranked.begin() + static_cast<ptrdiff_t>(most - 1), {},
                             [](const Ranked& each) { return std::pair(each.rank, each.candidate.place); });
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
    ++considered_;
    if (!Allows(world.characters()[place], wishes)) return;
    found.push_back({static_cast<uint32_t>(place), centre_ ? glm::distance(world.position_at(place), *centre_) : 0});
  };
  const bool wants_everyone = !wishes.interest.characters && !wishes.interest.radius;
  const auto& listed = wants_everyone ? wishes.sight.rule().only : wishes.interest.characters;
  if (listed) {
    const CharacterId last_id = world.characters().empty() ? 0 : world.characters().back();
    const std::span<const CharacterId> issued(listed->begin(), std::ranges::upper_bound(*listed, last_id));
    considered_ += issued.size();
    std::vector<CharacterId> followers;
    const auto add_listed = [&](CharacterId id) {
      if (const std::optional<size_t> place = world.PlaceOf(id)) add(*place);
      if (!wants_everyone && !wishes.lists_followers) return;
      for (const Whereabouts::Link& link : wishes.whereabouts.FollowersOf(id)) {
        if (!std::ranges::binary_search(*listed, link.follower)) followers.push_back(link.follower);
      }
    };
    std::ranges::for_each(issued, add_listed);
    // The list grows with each follower's own followers.
    for (size_t next = 0; next < followers.size();) add_listed(followers[next++]);
  } else if (wants_everyone) {
    for (size_t place = 0; place < world.characters().size(); ++place) add(place);
  }
  if (!std::ranges::is_sorted(found, {}, &Candidate::place)) std::ranges::sort(found, {}, &Candidate::place);
  found.erase(std::ranges::unique(found, {}, &Candidate::place).begin(), found.end());
  if (const Interest* bounds = wishes.sight.bounds(); bounds != nullptr && bounds->radius)
    DropOrphans(world, wishes.sight, found);
  return found;
}

// A parent may be allowed to stay in view and yet not to enter it. Its follower must not come without it then.
void View::DropOrphans(const World& world, const Sight& sight, std::vector<Candidate>& found) const {
  const auto is_orphan = [&](const Candidate& candidate) {
    for (const Follow* follow = world.character_at(candidate.place).follow.get(); follow != nullptr;) {
      const std::optional<size_t> parent = world.PlaceOf(follow->parent);
      if (!parent) break;
      if (!std::ranges::binary_search(found, *parent, {}, &Candidate::place))
        return !sight.AllowsEntry(follow->parent, centre_);
      follow = world.character_at(*parent).follow.get();
    }
    return false;
  };
  std::vector<Candidate> kept;
  kept.reserve(found.size());
  std::ranges::remove_copy_if(found, std::back_inserter(kept), is_orphan);
  found = std::move(kept);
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
  considered_ = 0;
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
