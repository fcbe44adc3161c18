#include "posecast/stream/visibility/view.h"

#include <algorithm>
#include <utility>

#include "posecast/base/assert.h"
#include "posecast/base/per_thread.h"

namespace posecast {
namespace {

// Returns the tier that `interest` gives to a character at `distance` from the centre.
uint32_t TierAt(double distance, const Interest& interest) {
  return static_cast<uint32_t>(std::ranges::lower_bound(interest.tier_distances, distance) -
                               interest.tier_distances.begin());
}

}  // namespace

bool View::Allows(CharacterId id, const Request& request) const {
  return request.filter.Allows(id, centre_) && !std::ranges::binary_search(request.withheld, id);
}

bool View::Request::Lists(CharacterId id) const {
  return interest.characters ? std::ranges::binary_search(*interest.characters, id) : !interest.radius;
}

bool View::Contains(CharacterId id) const {
  return std::ranges::binary_search(characters_, id, {}, &VisibleCharacter::id);
}

bool View::WouldContain(CharacterId id, const glm::dvec3& position, const Request& request) const {
  const std::optional<double>& radius = request.interest.radius;
  return Allows(id, request) &&
         (request.Lists(id) || (radius && centre_ && glm::distance(position, *centre_) <= *radius));
}

void View::Resume(std::vector<CharacterId> ids) {
  std::ranges::sort(ids);
  for (const CharacterId id : ids) {
    if (characters_.empty() || id > characters_.back().id) characters_.push_back({.id = id, .has_had_events = true});
  }
}

// The centre does not follow a hidden character, since that would tell where the character is.
void View::MoveCentre(const WorldView& world, const Request& request) {
  const Interest& interest = request.interest;
  const std::optional<size_t> index =
      request.filter.RuleAllows(interest.around) ? world.FindIndex(interest.around) : std::nullopt;
  if (index) {
    centre_ = world.position_at(*index);
  } else if (interest.around == 0 || interest.centre) {
    centre_ = interest.centre;
  }
  if (!centre_ && interest.radius && interest.around == 0) centre_ = glm::dvec3(0.0);
}

// If the interest sets `nearest`, the search starts a little beyond the furthest character that the last search kept,
// and widens if it must.
std::vector<View::Candidate> View::FindNearby(const WorldView& world, SpatialGrid& grid, const Request& request) {
  // A candidate with its sort key. `rank` is its distance, divided by kHysteresis if it is in view already.
  struct Ranked {
    Candidate candidate;
    double rank;
  };
  std::vector<Candidate> nearby;
  if (!request.interest.radius || !centre_) return nearby;
  const double radius = *request.interest.radius;
  const size_t most = request.interest.nearest > 0 ? request.interest.nearest : SIZE_MAX;
  static const PerThread<std::vector<Ranked>> ranked_scratch;
  std::vector<Ranked>& ranked = ranked_scratch.Get();
  // `marks` holds this search's number at the index of each character that is in view already.
  static const PerThread<std::vector<uint64_t>> marks_scratch;
  std::vector<uint64_t>& marks = marks_scratch.Get();
  thread_local uint64_t search = 0;
  marks.resize(std::max(marks.size(), world.characters().size()));
  ++search;
  for (const VisibleCharacter& visible : characters_) {
    // A resumed stream's list comes from the client, so it must not gain hysteresis beyond the bounds.
    if (!visible.is_listed && request.filter.bounds() != nullptr) continue;
    if (const std::optional<size_t> index = world.FindIndex(visible.id)) marks[*index] = search;
  }

  double reach = most != SIZE_MAX ? std::min(1.1 * last_rank_ + 0.1, radius) : radius;
  for (;; reach = std::min(2 * reach, radius)) {
    ranked.clear();
    grid.VisitWithin(reach * kHysteresis, *centre_, [&](size_t index, double distance) {
      const CharacterId id = world.characters()[index];
      const double rank = distance / (marks[index] == search ? kHysteresis : 1);
      ++considered_;
      if (rank <= reach && !request.Lists(id) && Allows(id, request))
        ranked.push_back({{static_cast<uint32_t>(index), distance}, rank});
    });
    if (ranked.size() >= most || reach == radius) break;
  }
  last_rank_ = radius;
  if (ranked.size() >= most) {
    // Ties go by id, since the grid's order depends on characters that are hidden.
    std::ranges::nth_element(ranked, ranked.begin() + static_cast<ptrdiff_t>(most - 1), {},
                             [](const Ranked& each) { return std::pair(each.rank, each.candidate.index); });
    ranked.resize(most);
    last_rank_ = ranked.back().rank;
  }
  nearby.resize(ranked.size());
  std::ranges::transform(ranked, nearby.begin(), &Ranked::candidate);
  return nearby;
}

std::vector<View::Candidate> View::FindAll(const WorldView& world, SpatialGrid& grid, const Request& request) {
  std::vector<Candidate> found = FindNearby(world, grid, request);
  const auto add = [&](size_t index) {
    ++considered_;
    if (!Allows(world.characters()[index], request)) return;
    found.push_back({static_cast<uint32_t>(index), centre_ ? glm::distance(world.position_at(index), *centre_) : 0});
  };
  const bool wants_everyone = !request.interest.characters && !request.interest.radius;
  const auto& listed = wants_everyone ? request.filter.rule().only : request.interest.characters;
  if (listed) {
    const CharacterId last_id = world.characters().empty() ? 0 : world.characters().back();
    const std::span<const CharacterId> issued(listed->begin(), std::ranges::upper_bound(*listed, last_id));
    considered_ += issued.size();
    std::vector<CharacterId> followers;
    const auto add_listed = [&](CharacterId id) {
      if (const std::optional<size_t> index = world.FindIndex(id)) add(*index);
      if (!wants_everyone && !request.lists_followers) return;
      for (const LocationTracker::Link& link : request.locations.FollowersOf(id)) {
        if (!std::ranges::binary_search(*listed, link.follower)) followers.push_back(link.follower);
      }
    };
    std::ranges::for_each(issued, add_listed);
    // The list grows with each follower's own followers.
    for (size_t next = 0; next < followers.size();) add_listed(followers[next++]);
  } else if (wants_everyone) {
    for (size_t index = 0; index < world.characters().size(); ++index) add(index);
  }
  if (!std::ranges::is_sorted(found, {}, &Candidate::index)) std::ranges::sort(found, {}, &Candidate::index);
  found.erase(std::ranges::unique(found, {}, &Candidate::index).begin(), found.end());
  if (const Interest* bounds = request.filter.bounds(); bounds != nullptr && bounds->radius)
    DropOrphans(world, request.filter, found);
  return found;
}

// A parent may be allowed to stay in view and yet not to enter it. Its follower must not enter without it then.
void View::DropOrphans(const WorldView& world, const VisibilityFilter& filter, std::vector<Candidate>& found) const {
  const auto is_orphan = [&](const Candidate& candidate) {
    for (const Follow* follow = world.character_at(candidate.index).follow.get(); follow != nullptr;) {
      const std::optional<size_t> parent = world.FindIndex(follow->parent);
      if (!parent) break;
      if (!std::ranges::binary_search(found, *parent, {}, &Candidate::index))
        return !filter.AllowsEntry(follow->parent, centre_);
      follow = world.character_at(*parent).follow.get();
    }
    return false;
  };
  std::vector<Candidate> kept;
  kept.reserve(found.size());
  std::ranges::remove_copy_if(found, std::back_inserter(kept), is_orphan);
  found = std::move(kept);
}

std::vector<VisibleCharacter> View::Admit(const WorldView& world, std::span<const Candidate> found) {
  POSECAST_ASSERT(std::ranges::is_sorted(found, {}, &Candidate::index));
  const auto id_of = [&](const Candidate& candidate) { return world.characters()[candidate.index]; };
  std::vector<VisibleCharacter> left;
  if (std::ranges::equal(characters_, found, {}, &VisibleCharacter::id, id_of)) return left;
  std::vector<VisibleCharacter> before = std::exchange(characters_, {});
  characters_.reserve(found.size());
  auto old = before.begin();
  for (const Candidate& candidate : found) {
    const CharacterId id = id_of(candidate);
    for (; old != before.end() && old->id < id; ++old) left.push_back(std::move(*old));
    characters_.push_back(old != before.end() && old->id == id ? std::move(*old++) : VisibleCharacter{id});
  }
  std::move(old, before.end(), std::back_inserter(left));
  return left;
}

std::vector<VisibleCharacter> View::Update(const WorldView& world, SpatialGrid& grid, const Request& request) {
  POSECAST_ASSERT(std::ranges::is_sorted(request.withheld));
  considered_ = 0;
  MoveCentre(world, request);
  const std::vector<Candidate> found = FindAll(world, grid, request);
  std::vector<VisibleCharacter> left = Admit(world, found);
  for (size_t i = 0; i < found.size(); ++i) {
    const auto [index, distance] = found[i];
    VisibleCharacter& visible = characters_[i];
    const uint32_t tier = TierAt(distance, request.interest);
    visible.index = index;
    visible.distance = distance;
    visible.distance_tier =
        visible.is_listed ? std::clamp(visible.distance_tier, TierAt(distance / kHysteresis, request.interest), tier)
                          : tier;
    visible.keeps_full_detail = world.character_at(index).appearance.keeps_full_detail;
    visible.unbudgeted_tier =
        visible.keeps_full_detail
            ? 0
            : std::min(std::max(visible.distance_tier + request.penalty, request.interest.finest_tier),
                       request.last_tier);
  }
  return left;
}

}  // namespace posecast
