#include "posecast/world/history/poser.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/base/per_thread.h"
#include "posecast/base/prefetch.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/chunks.h"
#include "posecast/world/history/history_recorder.h"

namespace posecast::world_internal {
namespace {

// Gathers the recipes of up to one chunk of characters, and runs them in batches that each have one rig.
class RecipeBatcher {
 public:
  // Queues one character's recipe. `which` is the character's index in the caller's list.
  void Add(const Rig& rig, Recipe recipe, size_t which) {
    POSECAST_ASSERT(size_ < kChunkSize);
    PrefetchLines<2>(recipe.operations.data());
    rigs_[size_] = &rig;
    recipes_[size_] = recipe;
    which_[size_++] = static_cast<uint32_t>(which);
  }

  // Runs all the queued recipes, and calls `visit` with each batch. Each batch takes the rig of the first recipe that
  // is left. Recipes of other rigs wait for a later batch.
  void Pose(World::PoseVisitor visit) {
    static const PerThread<PoseBatch> batch_scratch;
    PoseBatch& batch = batch_scratch.Get();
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

// Poses the items from `first` to `end` of a list, from the history. `at` returns an item's tick and character id.
template <typename At>
void PoseRecorded(size_t first, size_t end, At at, World::PoseVisitor visit) {
  // Where item `which` of the list is in the history.
  struct Found {
    const History::Tick* tick;
    size_t index;
    size_t which;
  };
  // This takes two passes, so that the chunk stalls on cache misses twice in all, and not twice for each character.
  std::array<Found, kChunkSize> found;
  size_t count = 0;
  size_t index = first;
  for (size_t which = first; which < end; ++which) {
    const auto [tick, id] = at(which);
    // In most lists each character is next to the one before, and then needs no search.
    if (!tick->IsAt(index, id)) index = tick->FindIndex(id).value_or(tick->size());
    if (index == tick->size()) continue;
    tick->Prefetch(index);
    found[count++] = {tick, index++, which};
  }
  RecipeBatcher batcher;
  for (const Found& each : std::span(found).first(count)) {
    const HistoryEntry entry = (*each.tick)[each.index];
    batcher.Add(*entry.identity->rig, entry.recipe(), each.which);
  }
  batcher.Pose(visit);
}

}  // namespace

Recipe Poser::RecipeOf(CharacterId id, std::vector<Operation>& storage) const {
  const size_t index = characters_.IndexOf(id);
  if (recorder_.is_current()) return recorder_.newest()[index].recipe();
  storage.clear();
  characters_[index].WriteRecipe(storage);
  return {storage, characters_[index].instance.libraries()};
}

void Poser::Pose(std::span<const CharacterId> ids, World::PoseVisitor visit) const {
  const History::Tick* newest = &recorder_.newest();
  threads_(ChunksFor(ids.size()), [&](size_t chunk) {
    const size_t first = chunk * kChunkSize;
    const size_t end = std::min(ids.size(), first + kChunkSize);
    if (recorder_.is_current())
      return PoseRecorded(first, end, [&](size_t which) { return std::pair(newest, ids[which]); }, visit);

    static const PerThread<std::array<std::vector<Operation>, kChunkSize>> storage_scratch;
    auto& storage = storage_scratch.Get();
    RecipeBatcher batcher;
    for (size_t which = first; which < end; ++which)
      batcher.Add(characters_.WithId(ids[which]).rig(), RecipeOf(ids[which], storage[which - first]), which);
    batcher.Pose(visit);
  });
}

absl::Status Poser::PosePast(std::span<const CharacterAt> list, World::PoseVisitor visit) const {
  const History& history = recorder_.history();
  for (const auto& [id, tick] : list) {
    if (tick >= history.oldest() && tick <= history.newest()) continue;
    return absl::OutOfRangeError(fmt::format("tick {} is outside the history, which has ticks {} to {}", tick,
                                             history.oldest(), history.newest()));
  }
  const auto at = [&](size_t which) { return std::pair(&history[list[which].tick], list[which].character); };
  threads_(ChunksFor(list.size()), [&](size_t chunk) {
    PoseRecorded(chunk * kChunkSize, std::min(list.size(), (chunk + 1) * kChunkSize), at, visit);
  });
  return absl::OkStatus();
}

}  // namespace posecast::world_internal
