#include "posecast/world/history.h"

#include <utility>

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

std::span<const float> History::Tick::reaches() const {
  for (size_t place = reaches_.size(); place < size_; ++place) reaches_.push_back((*this)[place].bounds().reach);
  return reaches_;
}

// Between two ticks a follower goes round on its parent's socket, and not in a straight line.
double History::Tick::SwingOf(size_t place) const {
  double swing = 0;
  for (int depth = 0; identity(place).follow && depth < kDeepestFollower; ++depth) {
    const std::optional<size_t> parent = PlaceOf(identity(place).follow->parent);
    if (!parent) break;
    swing += 2 * glm::distance(footprint(place).position, footprint(*parent).position) + reaches_[*parent];
    place = *parent;
  }
  return swing;
}

const BoxTree& History::Tick::tree() const {
  if (std::exchange(has_tree_, true)) return tree_;
  thread_local std::vector<BoxTree::Sphere> spheres;
  spheres.clear();
  const std::span<const float> reach = reaches();
  for (uint32_t i = 0; i < size_; ++i) {
    if (reach[i] > 0) spheres.push_back({footprint(i).position, std::min(reach[i] + SwingOf(i), 1e9), i});
  }
  tree_.Build(spheres);
  return tree_;
}

double History::LongestStepTo(uint64_t tick) const {
  const Tick& now = (*this)[tick];
  const Tick& earlier = (*this)[tick - 1];
  if (now.longest_step_) return *now.longest_step_;
  const std::span<const float> reach = now.reaches();
  const std::span<const float> earlier_reach = earlier.reaches();
  size_t before = 0;
  double furthest = 0;
  for (size_t place = 0; place < now.size(); ++place) {
    const CharacterId id = now.identity(place).id;
    while (before < earlier.size() && earlier.identity(before).id < id) ++before;
    if (before == earlier.size() || earlier.identity(before).id != id || reach[place] == 0) continue;
    const Footprint& from = earlier.footprint(before);
    const Footprint& to = now.footprint(place);
    if (from.teleports != to.teleports) continue;
    furthest =
        std::max(furthest, glm::distance(from.position, to.position) + std::abs(reach[place] - earlier_reach[before]));
  }
  return now.longest_step_.emplace(furthest);
}

std::span<const Library* const> History::Keep(const graph::Instance& instance) {
  const std::span<const Library* const> list = instance.libraries();
  if (list.size() == 1) return {&instance.program().only_library, 1};
  const std::lock_guard lock(*mutex_);
  const auto found = library_lists_.find(list);
  return found != library_lists_.end() ? *found : *library_lists_.emplace(list.begin(), list.end()).first;
}

void History::Open(uint64_t tick, size_t characters) {
  if (tick < oldest_ || tick > newest_ + 1) oldest_ = tick;
  if (tick - oldest_ == ticks_.size()) ++oldest_;
  open_ = tick;
  Tick& opened = open();
  opened.size_ = characters;
  opened.pages_.resize(ChunksFor(characters));
  opened.reaches_.clear();
  opened.has_tree_ = false;
  opened.longest_step_.reset();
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
  character.Describe(workspace_.written, workspace_);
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
