// Poses on demand: from characters' states to recipes, and through the kernels.
#include <algorithm>
#include <array>

#include "posecast/world/chunks.h"
#include "posecast/world/prefetch.h"
#include "posecast/world/world.h"

namespace posecast {

const Rig& World::RigAt(size_t index) const {
  return recorded_.empty() ? characters_[index].rig() : *recorded_[index].rig;
}

Recipe World::RecipeAt(size_t index, std::vector<Operation>& storage) const {
  if (!recorded_.empty()) return recorded_[index].recipe;
  storage.clear();
  characters_[index].Describe(storage);
  return {storage, characters_[index].instance.libraries()};
}

Recipe World::Describe(CharacterId id, std::vector<Operation>& storage) const { return RecipeAt(IndexOf(id), storage); }

void World::Pose(std::span<const CharacterId> ids, PoseVisitor visit) const {
  host_.threads(ChunksFor(ids.size()), [&](size_t chunk) { PoseChunk(ids, chunk, visit); });
}

void World::PoseChunk(std::span<const CharacterId> ids, size_t chunk, PoseVisitor visit) const {
  struct Wanted {
    const Rig* rig;
    uint32_t index;
    uint32_t which;
  };
  std::array<Wanted, kChunkSize> wanted;
  size_t count = 0;
  size_t index = 0;
  for (size_t which = chunk * kChunkSize; which < std::min(ids.size(), (chunk + 1) * kChunkSize); ++which, ++index) {
    // Lists are mostly runs of neighbours, which need no search.
    if (index >= ids_.size() || ids_[index] != ids[which]) index = IndexOf(ids[which]);
    wanted[count++] = {&RigAt(index), static_cast<uint32_t>(index), static_cast<uint32_t>(which)};
  }

  thread_local PoseBatch batch;
  thread_local std::array<std::vector<Operation>, PoseBatch::kCapacity> storage;
  // Each pass makes a batch of the first one's rig, and keeps the others that it passes over for a later one.
  for (std::span<Wanted> left = std::span(wanted).first(count); !left.empty();) {
    const Rig* rig = left.front().rig;
    std::array<Recipe, PoseBatch::kCapacity> recipes;
    std::array<uint32_t, PoseBatch::kCapacity> which;
    size_t taken = 0;
    for (size_t i = 0; i < left.size() && taken < PoseBatch::kCapacity; ++i) {
      if (left[i].rig != rig) continue;
      recipes[taken] = RecipeAt(left[i].index, storage[taken]);
      Prefetch(recipes[taken].operations, kUsualOperations);
      which[taken] = left[i].which;
      left[i] = left[taken++];
    }
    batch.Run(rig->skeleton(), std::span(recipes).first(taken));
    visit(std::span(which).first(taken), batch);
    left = left.subspan(taken);
  }
}

}  // namespace posecast
