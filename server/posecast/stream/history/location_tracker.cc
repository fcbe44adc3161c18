#include "posecast/stream/history/location_tracker.h"

#include <algorithm>

namespace posecast {

void LocationTracker::Start(const WorldView& world, bool with_positions) {
  Changes ignored;
  if (!std::exchange(is_started_, true)) ReadLinks(world, ignored);
  if (!with_positions || positions_) return;
  ReadPositions(world, positions_.emplace(), ignored);
}

LocationTracker::Changes LocationTracker::Update(const WorldView& world) {
  Changes changes{.has_positions = positions_.has_value()};
  if (positions_) ReadPositions(world, *positions_, changes);
  ReadLinks(world, changes);
  return changes;
}

void LocationTracker::ReadPositions(const WorldView& world, std::vector<Position>& tracked, Changes& changes) {
  auto old = tracked.begin();
  const auto pass_leavers_before = [&](CharacterId id) {
    for (; old != tracked.end() && old->first < id; ++old) changes.leavers.push_back({old->first, 0, old->second});
  };
  next_positions_.clear();
  for (size_t index = 0; index < world.characters().size(); ++index) {
    Position now(world.characters()[index], world.position_at(index));
    pass_leavers_before(now.first);
    if (old != tracked.end() && old->first == now.first) {
      const glm::dvec3 way = now.second - old->second;
      if (glm::dot(way, way) > kPrecision * kPrecision) {
        changes.positions.push_back(*old);
      } else {
        now = *old;
      }
      ++old;
    }
    next_positions_.push_back(now);
  }
  pass_leavers_before(UINT64_MAX);
  tracked.swap(next_positions_);
}

void LocationTracker::ReadLinks(const WorldView& world, Changes& changes) {
  std::vector<Link> links;
  world.VisitFollowers([&](CharacterId follower, CharacterId parent) { links.push_back({parent, follower}); });
  if (links == by_follower_) return;

  for (const Link& link : links) {
    if (!std::ranges::binary_search(by_follower_, link.follower, {}, &Link::follower))
      changes.links.push_back({0, link.follower});
  }
  for (const Link& old : by_follower_) {
    const auto now = std::ranges::lower_bound(links, old.follower, {}, &Link::follower);
    if (now != links.end() && *now == old) continue;
    if (world.FindIndex(old.follower)) {
      changes.links.push_back(old);
      continue;
    }
    auto leaver = std::ranges::lower_bound(changes.leavers, old.follower, {}, &Changes::Leaver::id);
    if (leaver == changes.leavers.end() || leaver->id != old.follower)
      leaver = changes.leavers.insert(leaver, {old.follower});
    leaver->parent = old.parent;
  }
  by_parent_ = by_follower_ = std::move(links);
  std::ranges::sort(by_parent_);
}

std::span<const LocationTracker::Link> LocationTracker::FollowersOf(CharacterId parent) const {
  const auto range = std::ranges::equal_range(by_parent_, parent, {}, &Link::parent);
  return {range.begin(), range.end()};
}

const glm::dvec3* LocationTracker::PositionOf(CharacterId id) const {
  if (!positions_) return nullptr;
  const auto found = std::ranges::lower_bound(*positions_, id, {}, &Position::first);
  return found != positions_->end() && found->first == id ? &found->second : nullptr;
}

}  // namespace posecast
