#include "posecast/world/history.h"

#include <utility>

#include "posecast/rig/references.h"
#include "posecast/world/ids.h"

namespace posecast {
namespace {

constexpr int kSettlingUses = 8;

bool Fits(const Identity& identity, CharacterId id, const SavedCharacter& character) {
  const std::span<const Library* const> libraries = character.instance.libraries();
  // The first library is the program's own, so it stands for the rig too.
  return identity.id == id && identity.game_id == character.traits.game_id &&
         identity.groups == character.traits.groups && identity.follow == character.follow &&
         (identity.libraries.data() == libraries.data() || std::ranges::equal(identity.libraries, libraries));
}

}  // namespace

std::optional<size_t> History::Tick::PlaceOf(CharacterId id) const {
  const size_t place = FirstPlaceFrom(id, size_, [this](size_t at) { return identity(at).id; });
  return IsAt(place, id) ? std::optional(place) : std::nullopt;
}

std::optional<Trace> History::Tick::Find(CharacterId id, size_t likely_place) const {
  const std::optional<size_t> place = IsAt(likely_place, id) ? likely_place : PlaceOf(id);
  return place ? std::optional((*this)[*place]) : std::nullopt;
}

std::span<const PoseBounds> History::Tick::bounds() const {
  for (size_t place = bounds_.size(); place < size_; ++place) bounds_.push_back((*this)[place].bounds());
  return bounds_;
}

std::optional<size_t> History::Tick::ParentOf(size_t place) const {
  return identity(place).follow ? PlaceOf(identity(place).follow->parent) : std::nullopt;
}

// Between two ticks a follower goes round on its parent's socket, and not in a straight line. So its sphere holds every
// place that the socket could take it to.
double History::Tick::RadiusOf(size_t place) const {
  double radius = bounds_[place].FromOrigin(identity(place).rig->hit_bounds.hitbox_reach);
  for (int depth = 0; depth < kDeepestFollower; ++depth) {
    const std::optional<size_t> parent = ParentOf(place);
    if (!parent) break;
    radius += glm::distance(footprint(place).position, footprint(*parent).position) +
              bounds_[*parent].FromOrigin(identity(*parent).rig->hit_bounds.socket_reach) +
              glm::length(identity(place).follow->offset.position);
    place = *parent;
  }
  return std::min(radius, kMaxDistance);
}

const BoxTree& History::Tick::tree() const {
  if (std::exchange(has_tree_, true)) return tree_;
  thread_local std::vector<BoxTree::Sphere> spheres;
  spheres.clear();
  bounds();
  for (uint32_t i = 0; i < size_; ++i) {
    if (!identity(i).rig->hit_bounds.branches.empty()) spheres.push_back({footprint(i).position, RadiusOf(i), i});
  }
  tree_.Build(spheres);
  return tree_;
}

void History::ListSprinters(const Tick& shown, std::span<const Spread::Sprinter> fast, int overshoot, Spread& spread) {
  std::vector<BoxTree::Sphere> spheres;
  for (uint32_t place = 0; place < shown.size(); ++place) {
    if (shown.identity(place).rig->hit_bounds.branches.empty()) continue;
    const glm::dvec3& position = shown.footprint(place).position;
    Spread::Sprinter sprinter{place, position, position};
    std::optional<size_t> link = place;
    for (int depth = 0; link && depth <= kDeepestFollower; ++depth, link = shown.ParentOf(*link)) {
      const auto found = std::ranges::lower_bound(fast, *link, {}, &Spread::Sprinter::place);
      if (found == fast.end() || found->place != *link) continue;
      if (depth == 0) sprinter = *found;
      sprinter.step = std::max(sprinter.step, found->step);
    }
    if (sprinter.step == 0) continue;
    sprinter.radius = shown.RadiusOf(place);
    spheres.push_back({position, sprinter.radius + sprinter.step * std::max(overshoot, 1),
                       static_cast<uint32_t>(spread.sprinters.size())});
    spread.sprinters.push_back(sprinter);
  }
  spread.sprinter_tree.Build(spheres);
}

const History::Spread& History::SpreadBetween(uint64_t from_tick, uint64_t to_tick, int overshoot) const {
  constexpr double kSprintMetresATick = 1;
  static const Spread none;
  if (from_tick == to_tick) return none;
  const Tick& from = (*this)[from_tick];
  const Tick& to = (*this)[to_tick];
  for (const Tick::KnownSpread& known : to.spreads_) {
    if (known.from_tick == from_tick && known.overshoot == overshoot) return known.spread;
  }

  const std::span<const PoseBounds> from_bounds = from.bounds();
  const std::span<const PoseBounds> to_bounds = to.bounds();
  Spread spread;
  std::vector<Spread::Sprinter> fast;
  size_t before = 0;
  for (size_t place = 0; place < to.size(); ++place) {
    const Identity& who = to.identity(place);
    while (before < from.size() && from.identity(before).id < who.id) ++before;
    if (!from.IsAt(before, who.id) || from.footprint(before).teleports != to.footprint(place).teleports) continue;
    const PoseBounds mix = PoseBounds::Between(from_bounds[before], to_bounds[place], overshoot);
    const float reach = std::max(who.rig->hit_bounds.hitbox_reach, who.rig->hit_bounds.socket_reach);
    const double least = std::min(from_bounds[before].FromOrigin(reach), to_bounds[place].FromOrigin(reach));
    const glm::dvec3& start = from.footprint(before).position;
    const glm::dvec3& end = to.footprint(place).position;
    if (const double step = glm::distance(start, end);
        step > kSprintMetresATick * static_cast<double>(to_tick - from_tick)) {
      fast.push_back({static_cast<uint32_t>(overshoot > 0 ? place : before), start, end, step});
    } else {
      spread.step = std::max(spread.step, step);
    }
    spread.swell = std::max(spread.swell, mix.FromOrigin(reach) - least);
  }
  // A follower's sphere grows with its own pose, and with that of each character that carries it.
  spread.swell *= 1 + std::max(from.LongestChainOfFollowers(), to.LongestChainOfFollowers());
  if (!fast.empty()) ListSprinters(overshoot > 0 ? to : from, fast, overshoot, spread);
  to.spreads_.push_back({from_tick, overshoot, std::move(spread)});
  return to.spreads_.back().spread;
}

int History::Tick::LongestChainOfFollowers() const {
  int longest = 0;
  for (size_t place = 0; place < size_; ++place) {
    int links = 0;
    for (auto link = ParentOf(place); link && links < kDeepestFollower; link = ParentOf(*link)) ++links;
    longest = std::max(longest, links);
  }
  return longest;
}

std::span<const Library* const> History::Keep(const graph::Instance& instance) {
  const std::span<const Library* const> list = instance.libraries();
  if (list.size() == 1) return {&instance.program().only_library, 1};
  const std::lock_guard lock(*mutex_);
  const auto found = library_lists_.find(list);
  return found != library_lists_.end() ? *found : *library_lists_.emplace(list.begin(), list.end()).first;
}

void History::ForgetLibrary(const Library* library) {
  std::erase_if(library_lists_, [&](const auto& list) { return std::ranges::find(list, library) != list.end(); });
}

void History::Open(uint64_t tick, size_t characters) {
  if (tick < oldest_ || tick > newest_ + 1) oldest_ = tick;
  if (tick - oldest_ == ticks_.size()) ++oldest_;
  open_ = tick;
  Tick& opened = open();
  opened.size_ = characters;
  opened.pages_.resize(ChunksFor(characters));
  opened.bounds_.clear();
  opened.has_tree_ = false;
  opened.spreads_.clear();
}

History::Writer::Writer(History& history, size_t chunk) : history_(history), page_(history.open().pages_[chunk]) {
  page_.footprints.resize(std::min(kChunkSize, history.open().size() - chunk * kChunkSize));
  if (const std::vector<Page>& pages = history[history.newest()].pages_; chunk < pages.size())
    last_roster_ = pages[chunk].roster;
  if (last_roster_ != nullptr) last_ = *last_roster_;
  workspace_.written.clear();
}

void History::Writer::Add(CharacterId id, const SavedCharacter& character) {
  // What is written next has been out of cache for a second.
  PrefetchLines<1>(page_.footprints.data(), (added_ + 4) * sizeof(Footprint));
  PrefetchLines<1>(last_.data(), (added_ + 4) * sizeof(Identity));
  PrefetchLines<2>(page_.operations.data(), workspace_.written.size() * sizeof(Operation));
  character.WriteRecipe(workspace_.written, workspace_);
  Footprint& footprint = page_.footprints[added_];
  footprint.position = character.instance.placement().position;
  footprint.rotation = character.instance.placement().rotation;
  footprint.teleports = character.shown_teleports();
  footprint.operations_end = static_cast<uint32_t>(workspace_.written.size());
  if (added_ >= last_.size() || !Fits(last_[added_], id, character)) Enrol(id, character);
  ++added_;
}

void History::Writer::Enrol(CharacterId id, const SavedCharacter& character) {
  if (new_roster_ == nullptr) {
    new_roster_ = std::make_shared<Roster>();
    new_roster_->reserve(page_.footprints.size());
    new_roster_->assign(last_.data(), last_.data() + added_);
    last_ = {};
  }
  new_roster_->push_back({id, character.traits.game_id, &character.rig(), history_.Keep(character.instance),
                          character.follow, character.traits.groups});
}

History::Writer::~Writer() {
  page_.roster = new_roster_ != nullptr ? std::move(new_roster_) : std::move(last_roster_);
  page_.identities = page_.roster->data();
  // Recipes come and go in length, and this is room enough for that. While they may still be on their way up, a close
  // fit counts as too small, or it would overflow at some rare later moment.
  const size_t count = workspace_.written.size();
  const bool is_settled = page_.uses == kSettlingUses;
  page_.uses += is_settled ? 0 : 1;
  page_.operations.clear();
  if (count + (is_settled ? 0 : count / 14) > page_.operations.capacity()) {
    page_.operations.reserve(count + count / 10 + 32);
    page_.uses = 0;
  }
  page_.operations.assign(workspace_.written.begin(), workspace_.written.end());
}

}  // namespace posecast
