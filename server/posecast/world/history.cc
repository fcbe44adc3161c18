#include "posecast/world/history.h"

#include <algorithm>
#include <array>

#include "posecast/world/chunks.h"
#include "posecast/world/prefetch.h"

namespace posecast {
namespace {

// The rig's bounds hold for mixes of clips. The slack is what adding poses, and changing joints, can put on top of
// them.
void Bound(Trace& trace) {
  const HitBounds& bounds = trace.rig->hit_bounds;
  const std::span<const Operation> operations = trace.recipe.operations;
  float travel = bounds.rest_travel;
  float slack = 0;
  for (size_t i = 0; i < operations.size(); ++i) {
    using enum Operation::Kind;
    const auto& [kind, library, index, value] = operations[i];
    if (kind == kSample) travel = std::max(travel, trace.recipe.libraries[library]->travels[index]);
    if (kind == kAdd) slack += bounds.reach / 8;
    if (kind == kScale)
      slack += (travel + bounds.reach + slack) * std::max(std::abs(operations[i - 1].value) - 1, 0.0f);
    if (kind != kTranslate) continue;
    const float length =
        glm::length(glm::vec3(operations[i - 3].value, operations[i - 2].value, operations[i - 1].value));
    const uint16_t mode = operations[i - 3].index;
    if ((mode & Operation::kInModelSpace) != 0) {
      slack += length + ((mode & Operation::kReplace) != 0 ? travel + bounds.reach : 0);
    } else {
      const float spared = mode == Operation::kReplace ? glm::length(trace.rig->skeleton()[index].rest.translation) : 0;
      slack += bounds.units[index] * std::max(length - spared, 0.0f);
    }
  }
  trace.slack = slack;
  trace.reach = bounds.reach > 0 ? travel + bounds.reach + slack : 0;
}

}  // namespace

const Trace* History::Tick::Find(CharacterId id, size_t likely_place) const {
  if (likely_place < traces_.size() && traces_[likely_place].id == id) return &traces_[likely_place];
  const auto found = std::ranges::lower_bound(traces_, id, {}, &Trace::id);
  return found != traces_.end() && found->id == id ? &*found : nullptr;
}

// Between two ticks a follower goes round on its parent's socket, and not in a straight line.
double History::Tick::SwingOf(const Trace& trace) const {
  double swing = 0;
  const Trace* link = &trace;
  for (int depth = 0; link->follow && depth < kDeepestFollower; ++depth) {
    const Trace* parent = Find(link->follow->parent);
    if (parent == nullptr) break;
    swing += 2 * glm::distance(link->placement.position, parent->placement.position) + parent->reach;
    link = parent;
  }
  return swing;
}

const BoxTree& History::Tick::tree() const {
  if (std::exchange(has_tree_, true)) return tree_;
  thread_local std::vector<BoxTree::Sphere> spheres;
  spheres.clear();
  for (uint32_t i = 0; i < traces_.size(); ++i) {
    const Trace& trace = traces_[i];
    if (trace.reach > 0) spheres.push_back({trace.placement.position, std::min(trace.reach + SwingOf(trace), 1e9), i});
  }
  tree_.Build(spheres);
  return tree_;
}

double History::LongestStepTo(uint64_t tick) const {
  std::optional<double>& longest = (*this)[tick].longest_step_;
  if (longest) return *longest;
  const std::span<const Trace> earlier = (*this)[tick - 1].traces();
  auto before = earlier.begin();
  double furthest = 0;
  for (const Trace& trace : (*this)[tick].traces()) {
    while (before != earlier.end() && before->id < trace.id) ++before;
    if (before == earlier.end() || before->id != trace.id || before->teleports != trace.teleports || trace.reach == 0)
      continue;
    furthest = std::max(furthest, glm::distance(trace.placement.position, before->placement.position) +
                                      std::abs(trace.reach - before->reach));
  }
  return longest.emplace(furthest);
}

std::span<const Library* const> History::Keep(const graph::Instance& instance) {
  const std::span<const Library* const> list = instance.libraries();
  if (list.size() == 1) return {&instance.program().only_library, 1};
  const std::lock_guard lock(*mutex_);
  const auto found = library_lists_.find(list);
  return found != library_lists_.end() ? *found : *library_lists_.emplace(list.begin(), list.end()).first;
}

void History::Record(uint64_t tick, std::span<const CharacterId> ids,
                     absl::FunctionRef<const SavedCharacter&(size_t)> character_at, const Threads& threads) {
  if (tick < oldest_ || tick > newest_ + 1) oldest_ = tick;
  if (tick - oldest_ == ticks_.size()) ++oldest_;
  newest_ = tick;

  Tick& kept = ticks_[tick % ticks_.size()];
  kept.has_tree_ = false;
  kept.longest_step_.reset();
  kept.traces_.resize(ids.size());
  kept.operations_.resize(ChunksFor(ids.size()));
  threads(kept.operations_.size(), [&](size_t chunk) {
    std::vector<Operation>& operations = kept.operations_[chunk];
    Prefetch(std::span<const Operation>(operations), operations.size());
    operations.clear();
    const size_t first = chunk * kChunkSize;
    const size_t count = std::min(kChunkSize, ids.size() - first);
    std::array<size_t, kChunkSize + 1> starts{};
    for (size_t i = 0; i < count; ++i) {
      Prefetch(kept.traces_[first + i]);
      if (i + 4 < count) Prefetch(character_at(first + i + 4));
      if (i + 2 < count) Prefetch(character_at(first + i + 2).instance.block(), kUsualBlockBytes);
      character_at(first + i).Describe(operations);
      starts[i + 1] = operations.size();
    }
    for (size_t i = 0; i < count; ++i) {
      const SavedCharacter& character = character_at(first + i);
      const Recipe recipe{std::span(operations).subspan(starts[i], starts[i + 1] - starts[i]),
                          Keep(character.instance)};
      kept.traces_[first + i] = {
          ids[first + i], character.traits.game_id, character.instance.placement(), &character.rig(),
          recipe,         character.follow,         character.shown_teleports(),    character.traits.groups};
      Bound(kept.traces_[first + i]);
    }
  });
}

}  // namespace posecast
