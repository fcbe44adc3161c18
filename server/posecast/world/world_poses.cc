// Poses on demand: from recipes, through the kernels.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "posecast/base/prefetch.h"
#include "posecast/world/chunks.h"
#include "posecast/world/world.h"

namespace posecast {
namespace {

// The recipes of one chunk of a list.
class Wanted {
 public:
  void Add(const Rig& rig, Recipe recipe, size_t which) {
    PrefetchLines<2>(recipe.operations.data());
    rigs_[size_] = &rig;
    recipes_[size_] = recipe;
    which_[size_++] = static_cast<uint32_t>(which);
  }

  // Each batch is of the first one's rig. The others that it passes over wait for a later one.
  void Pose(World::PoseVisitor visit) {
    thread_local PoseBatch batch;
    for (size_t first = 0, end = 0; first < size_; first = end) {
      for (size_t i = first; i < size_ && end - first < PoseBatch::kCapacity; ++i) {
        if (rigs_[i] != rigs_[first]) continue;
        if (i != end) Swap(i, end);
        ++end;
      }
      batch.Run(rigs_[first]->skeleton(), std::span(recipes_).subspan(first, end - first));
      visit(std::span(which_).subspan(first, end - first), batch);
    }
  }

 private:
  void Swap(size_t a, size_t b) {
    std::swap(rigs_[a], rigs_[b]);
    std::swap(recipes_[a], recipes_[b]);
    std::swap(which_[a], which_[b]);
  }

  std::array<const Rig*, kChunkSize> rigs_;
  std::array<Recipe, kChunkSize> recipes_;
  std::array<uint32_t, kChunkSize> which_;
  size_t size_ = 0;
};

// `at` gives the tick and the id of each of a list, whose chunk starts at `first`.
template <typename At>
void PoseRecorded(size_t first, size_t end, At at, World::PoseVisitor visit) {
  struct Found {
    const History::Tick* tick;
    size_t place;
    size_t which;
  };
  // In two passes, so that the chunk waits for memory twice, and not twice for each character.
  std::array<Found, kChunkSize> found;
  size_t count = 0;
  size_t place = first;
  for (size_t which = first; which < end; ++which) {
    const auto [tick, id] = at(which);
    // Lists are mostly runs of neighbours, which need no search.
    if (!tick->IsAt(place, id)) place = tick->PlaceOf(id).value_or(tick->size());
    if (place == tick->size()) continue;
    tick->Prefetch(place);
    found[count++] = {tick, place++, which};
  }
  Wanted wanted;
  for (const Found& each : std::span(found).first(count)) {
    const Trace trace = (*each.tick)[each.place];
    wanted.Add(*trace.who->rig, trace.recipe(), each.which);
  }
  wanted.Pose(visit);
}

}  // namespace

Recipe World::Describe(CharacterId id, std::vector<Operation>& storage) const {
  const size_t index = IndexOfKnown(id);
  if (is_recorded_) return (*newest_)[index].recipe();
  storage.clear();
  characters_[index].WriteRecipe(storage);
  return {storage, characters_[index].instance.libraries()};
}

void World::Pose(std::span<const CharacterId> ids, PoseVisitor visit) const {
  host_.threads(ChunksFor(ids.size()), [&](size_t chunk) {
    const size_t first = chunk * kChunkSize;
    const size_t end = std::min(ids.size(), first + kChunkSize);
    if (is_recorded_)
      return PoseRecorded(first, end, [&](size_t which) { return std::pair(newest_, ids[which]); }, visit);

    thread_local std::array<std::vector<Operation>, kChunkSize> storage;
    Wanted wanted;
    for (size_t which = first; which < end; ++which)
      wanted.Add(rig(ids[which]), Describe(ids[which], storage[which - first]), which);
    wanted.Pose(visit);
  });
}

absl::Status World::PosePast(std::span<const CharacterAt> list, PoseVisitor visit) const {
  for (const auto& [id, tick] : list) {
    if (tick >= history_.oldest() && tick <= history_.newest()) continue;
    return absl::OutOfRangeError(fmt::format("tick {} is outside the history, which has ticks {} to {}", tick,
                                             history_.oldest(), history_.newest()));
  }
  const auto at = [&](size_t which) { return std::pair(&history_[list[which].tick], list[which].character); };
  host_.threads(ChunksFor(list.size()), [&](size_t chunk) {
    PoseRecorded(chunk * kChunkSize, std::min(list.size(), (chunk + 1) * kChunkSize), at, visit);
  });
  return absl::OkStatus();
}

}  // namespace posecast
