// Poses on demand: from characters' states to recipes, and through the kernels.
#include <algorithm>
#include <array>

#include "posecast/world/chunks.h"
#include "posecast/world/world.h"

namespace posecast {
namespace {

// The characters must have one skeleton.
PoseBatch& RunBatch(std::span<const SavedCharacter* const> characters) {
  thread_local PoseBatch batch;
  std::vector<Operation>& operations = ThreadWorkspace().recipe;
  operations.clear();
  std::array<size_t, PoseBatch::kCapacity + 1> starts{};
  for (size_t i = 0; i < characters.size(); ++i) {
    characters[i]->Describe(operations);
    starts[i + 1] = operations.size();
  }

  std::array<Recipe, PoseBatch::kCapacity> recipes;
  for (size_t i = 0; i < characters.size(); ++i) {
    recipes[i] = {std::span(operations).subspan(starts[i], starts[i + 1] - starts[i]),
                  characters[i]->instance.libraries()};
  }
  batch.Run(characters.front()->rig().skeleton(), std::span(recipes).first(characters.size()));
  return batch;
}

}  // namespace

Recipe World::Describe(CharacterId id, std::vector<Operation>& storage) const {
  storage.clear();
  character(id).Describe(storage);
  return {storage, character(id).instance.libraries()};
}

void World::Pose(std::span<const CharacterId> ids, PoseVisitor visit) const {
  host_.threads(ChunksFor(ids.size()), [&](size_t chunk) { PoseChunk(ids, chunk, visit); });
}

void World::PoseChunk(std::span<const CharacterId> ids, size_t chunk, PoseVisitor visit) const {
  struct Wanted {
    const SavedCharacter* character;
    uint32_t which;
  };
  std::array<Wanted, kChunkSize> wanted;
  size_t count = 0;
  size_t index = 0;
  for (size_t which = chunk * kChunkSize; which < std::min(ids.size(), (chunk + 1) * kChunkSize); ++which, ++index) {
    // Lists are mostly runs of neighbours, which need no search.
    if (index >= ids_.size() || ids_[index] != ids[which]) index = IndexOf(ids[which]);
    wanted[count++] = {&characters_[index], static_cast<uint32_t>(which)};
  }

  // Each pass makes a batch of the first one's rig, and keeps the others that it passes over for a later one.
  for (std::span<Wanted> left = std::span(wanted).first(count); !left.empty();) {
    const Rig* rig = &left.front().character->rig();
    std::array<const SavedCharacter*, PoseBatch::kCapacity> characters;
    std::array<uint32_t, PoseBatch::kCapacity> which;
    size_t taken = 0;
    for (size_t i = 0; i < left.size() && taken < PoseBatch::kCapacity; ++i) {
      if (&left[i].character->rig() != rig) continue;
      left[i].character->instance.Prefetch();
      characters[taken] = left[i].character;
      which[taken] = left[i].which;
      left[i] = left[taken++];
    }
    visit(std::span(which).first(taken), RunBatch(std::span(characters).first(taken)));
    left = left.subspan(taken);
  }
}

}  // namespace posecast
