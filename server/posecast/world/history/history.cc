#include "posecast/world/history/history.h"

#include <utility>

#include "posecast/base/assert.h"
#include "posecast/base/per_thread.h"
#include "posecast/rig/references.h"
#include "posecast/world/characters/id_search.h"

namespace posecast::world_internal {
namespace {

// How many times in a row a page must be written without growing before its capacity counts as stable.
constexpr int kWritesToSettle = 8;

// Returns whether an identity from an earlier tick still describes the character.
bool StillDescribes(const Identity& identity, CharacterId id, const CharacterData& character) {
  const std::span<const Library* const> libraries = character.instance.libraries();
  // The first library is the program's own, so comparing libraries also compares rigs.
  return identity.id == id && identity.game_id == character.traits.game_id &&
         identity.groups == character.traits.groups && identity.follow == character.follow &&
         identity.scale == static_cast<float>(character.instance.scale()) &&
         (identity.libraries.data() == libraries.data() || std::ranges::equal(identity.libraries, libraries));
}

}  // namespace

std::optional<size_t> History::Tick::FindIndex(CharacterId id) const {
  const size_t index = LowerBoundOfId(id, size_, [this](size_t at) { return identity(at).id; });
  return IsAt(index, id) ? std::optional(index) : std::nullopt;
}

std::optional<HistoryEntry> History::Tick::Find(CharacterId id, size_t likely_index) const {
  const std::optional<size_t> index = IsAt(likely_index, id) ? likely_index : FindIndex(id);
  return index ? std::optional((*this)[*index]) : std::nullopt;
}

std::span<const PoseBounds> History::Tick::bounds() const {
  for (size_t index = bounds_.size(); index < size_; ++index) bounds_.push_back((*this)[index].bounds());
  return bounds_;
}

std::optional<size_t> History::Tick::ParentOf(size_t index) const {
  return identity(index).follow ? FindIndex(identity(index).follow->parent) : std::nullopt;
}

// Between two ticks a follower moves in an arc with its parent's socket, and not in a straight line. So its sphere
// holds every position that the socket could take it to.
double History::Tick::RadiusOf(size_t index) const {
  POSECAST_ASSERT(bounds_.size() == size_);
  double radius = bounds_[index].FromOrigin(identity(index).rig->hit_bounds.hitbox_reach);
  for (int depth = 0; depth < kDeepestFollower; ++depth) {
    const std::optional<size_t> parent = ParentOf(index);
    if (!parent) break;
    radius += glm::distance(root(index).position, root(*parent).position) +
              bounds_[*parent].FromOrigin(identity(*parent).rig->hit_bounds.socket_reach) +
              glm::length(identity(index).follow->offset.position);
    index = *parent;
  }
  return std::min(radius, kMaxDistance);
}

const BoxTree& History::Tick::tree() const {
  if (std::exchange(has_tree_, true)) return tree_;
  static const PerThread<std::vector<BoxTree::Sphere>> scratch;
  std::vector<BoxTree::Sphere>& spheres = scratch.Get();
  spheres.clear();
  bounds();
  for (uint32_t i = 0; i < size_; ++i) {
    if (!identity(i).rig->hit_bounds.branches.empty()) spheres.push_back({root(i).position, RadiusOf(i), i});
  }
  tree_.Build(spheres);
  return tree_;
}

void History::ListFastMovers(const Tick& shown, std::span<const MotionBounds::FastMover> fast, int overshoot,
                             MotionBounds& motion) {
  POSECAST_ASSERT(std::ranges::is_sorted(fast, {}, &MotionBounds::FastMover::index));
  std::vector<BoxTree::Sphere> spheres;
  for (uint32_t index = 0; index < shown.size(); ++index) {
    if (shown.identity(index).rig->hit_bounds.branches.empty()) continue;
    const glm::dvec3& position = shown.root(index).position;
    MotionBounds::FastMover mover{index, position, position};
    std::optional<size_t> link = index;
    for (int depth = 0; link && depth <= kDeepestFollower; ++depth, link = shown.ParentOf(*link)) {
      const auto found = std::ranges::lower_bound(fast, *link, {}, &MotionBounds::FastMover::index);
      if (found == fast.end() || found->index != *link) continue;
      if (depth == 0) mover = *found;
      mover.move = std::max(mover.move, found->move);
    }
    if (mover.move == 0) continue;
    mover.radius = shown.RadiusOf(index);
    spheres.push_back({position, mover.radius + mover.move * std::max(overshoot, 1),
                       static_cast<uint32_t>(motion.fast_movers.size())});
    motion.fast_movers.push_back(mover);
  }
  motion.fast_mover_tree.Build(spheres);
}

const MotionBounds& History::MotionBetween(uint64_t from_tick, uint64_t to_tick, int overshoot) const {
  constexpr double kFastMetresATick = 1;
  static const MotionBounds none;
  POSECAST_ASSERT(from_tick <= to_tick && overshoot >= 0);
  if (from_tick == to_tick) return none;
  const Tick& from = (*this)[from_tick];
  const Tick& to = (*this)[to_tick];
  for (const Tick::CachedMotion& known : to.cached_motions_) {
    if (known.from_tick == from_tick && known.overshoot == overshoot) return known.bounds;
  }

  const std::span<const PoseBounds> from_bounds = from.bounds();
  const std::span<const PoseBounds> to_bounds = to.bounds();
  MotionBounds motion;
  std::vector<MotionBounds::FastMover> fast;
  size_t before = 0;
  for (size_t index = 0; index < to.size(); ++index) {
    const Identity& identity = to.identity(index);
    while (before < from.size() && from.identity(before).id < identity.id) ++before;
    if (!from.IsAt(before, identity.id) || from.root(before).teleports != to.root(index).teleports) continue;
    const PoseBounds mix = PoseBounds::Between(from_bounds[before], to_bounds[index], overshoot);
    const float reach = std::max(identity.rig->hit_bounds.hitbox_reach, identity.rig->hit_bounds.socket_reach);
    const double least = std::min(from_bounds[before].FromOrigin(reach), to_bounds[index].FromOrigin(reach));
    const glm::dvec3& start = from.root(before).position;
    const glm::dvec3& end = to.root(index).position;
    if (const double move = glm::distance(start, end);
        move > kFastMetresATick * static_cast<double>(to_tick - from_tick)) {
      fast.push_back({static_cast<uint32_t>(overshoot > 0 ? index : before), start, end, move});
    } else {
      motion.longest_move = std::max(motion.longest_move, move);
    }
    motion.radius_growth = std::max(motion.radius_growth, mix.FromOrigin(reach) - least);
  }
  // A follower's sphere grows with its own pose, and with that of each character that carries it.
  motion.radius_growth *= 1 + std::max(from.LongestChainOfFollowers(), to.LongestChainOfFollowers());
  if (!fast.empty()) ListFastMovers(overshoot > 0 ? to : from, fast, overshoot, motion);
  to.cached_motions_.push_back({from_tick, overshoot, std::move(motion)});
  return to.cached_motions_.back().bounds;
}

int History::Tick::LongestChainOfFollowers() const {
  int longest = 0;
  for (size_t index = 0; index < size_; ++index) {
    int links = 0;
    for (auto link = ParentOf(index); link && links < kDeepestFollower; link = ParentOf(*link)) ++links;
    longest = std::max(longest, links);
  }
  return longest;
}

std::span<const Library* const> History::InternLibraries(const graph::Instance& instance) {
  const std::span<const Library* const> list = instance.libraries();
  if (list.size() == 1) return {&instance.program().only_library, 1};
  const std::lock_guard lock(library_lists_mutex_);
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
  Tick& opened = open_tick();
  opened.size_ = characters;
  opened.pages_.resize(ChunksFor(characters));
  opened.bounds_.clear();
  opened.has_tree_ = false;
  opened.cached_motions_.clear();
}

History::Writer::Writer(History& history, size_t chunk) : history_(history), page_(history.open_tick().pages_[chunk]) {
  page_.roots.resize(std::min(kChunkSize, history.open_tick().size() - chunk * kChunkSize));
  if (const std::vector<Page>& pages = history[history.newest()].pages_; chunk < pages.size())
    previous_identities_ = pages[chunk].shared_identities;
  if (previous_identities_ != nullptr) still_matching_ = *previous_identities_;
  workspace_.history_recipes.clear();
}

void History::Writer::PrefetchActivity() const {
  if (added_ < still_matching_.size()) PrefetchLines<8>(still_matching_[added_].activity.get());
}

Activity& History::Writer::Add(CharacterId id, const CharacterData& character) {
  POSECAST_ASSERT(added_ < page_.roots.size());
  // This page was last touched a whole history ago, so what is written next is not in cache.
  PrefetchLines<1>(page_.roots.data(), (added_ + 4) * sizeof(RootSample));
  PrefetchLines<1>(still_matching_.data(), (added_ + 4) * sizeof(Identity));
  PrefetchLines<2>(page_.operations.data(), workspace_.history_recipes.size() * sizeof(Operation));
  character.WriteRecipe(workspace_.history_recipes, workspace_);
  RootSample& root = page_.roots[added_];
  root.position = character.instance.placement().position;
  root.rotation = character.instance.placement().rotation;
  root.teleports = character.shown_teleports();
  root.operations_end = static_cast<uint32_t>(workspace_.history_recipes.size());
  const bool matches = added_ < still_matching_.size() && StillDescribes(still_matching_[added_], id, character);
  Activity& activity = matches ? *still_matching_[added_].activity : AddIdentity(id, character);
  ++added_;
  return activity;
}

Activity& History::Writer::AddIdentity(CharacterId id, const CharacterData& character) {
  if (new_identities_ == nullptr) {
    new_identities_ = std::make_shared<Identities>();
    new_identities_->reserve(page_.roots.size());
    new_identities_->assign(still_matching_.data(), still_matching_.data() + added_);
    still_matching_ = {};
  }
  const Tick& last = history_[history_.open_ > history_.oldest_ ? history_.open_ - 1 : history_.open_];
  const std::optional<size_t> earlier = history_.open_ > history_.oldest_ ? last.FindIndex(id) : std::nullopt;
  new_identities_->push_back(
      {id, character.traits.game_id, &character.rig(), history_.InternLibraries(character.instance), character.follow,
       earlier ? last.identity(*earlier).activity : std::make_shared<Activity>(character.instance, history_.open_),
       character.traits.groups, static_cast<float>(character.instance.scale())});
  return *new_identities_->back().activity;
}

History::Writer::~Writer() {
  POSECAST_ASSERT(added_ == page_.roots.size());
  page_.shared_identities = new_identities_ != nullptr ? std::move(new_identities_) : std::move(previous_identities_);
  page_.identities = page_.shared_identities->data();
  // Recipes vary in length from tick to tick, so the page reserves some room to spare. Until its size has settled, a
  // close fit also counts as too small. Otherwise the page would have to allocate on some rare later tick.
  const size_t count = workspace_.history_recipes.size();
  const bool is_settled = page_.writes_since_growth == kWritesToSettle;
  page_.writes_since_growth += is_settled ? 0 : 1;
  page_.operations.clear();
  if (count + (is_settled ? 0 : count / 14) > page_.operations.capacity()) {
    page_.operations.reserve(count + count / 10 + 32);
    page_.writes_since_growth = 0;
  }
  page_.operations.assign(workspace_.history_recipes.begin(), workspace_.history_recipes.end());
}

}  // namespace posecast::world_internal
