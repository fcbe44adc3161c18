#include "posecast/world/characters/character_table.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/hash.h"

namespace posecast::world_internal {

absl::Status CharacterTable::NotFound(CharacterId id) const {
  return absl::NotFoundError(HasIssued(id) ? fmt::format("character {} has left", id)
                                           : fmt::format("there is no character {}", id));
}

size_t CharacterTable::IndexOf(CharacterId id) const {
  const size_t index = LowerBound(id);
  if (index < ids_.size() && ids_[index] == id) return index;
  fmt::print(stderr, "posecast: the world was asked about character {}, which it does not have\n", id);
  std::abort();
}

size_t CharacterTable::Add(CharacterData data) {
  POSECAST_ASSERT(ids_.empty() || ids_.back() < next_id_);
  ids_.push_back(next_id_++);
  // Rows are large, so the table grows by a quarter instead of doubling.
  if (rows_.size() == rows_.capacity()) rows_.reserve(rows_.size() + rows_.size() / 4 + 8);
  rows_.push_back({std::move(data)});
  return rows_.size() - 1;
}

size_t CharacterTable::AdmitSpawned() { return std::exchange(appeared_count_, ids_.size()); }

void CharacterTable::RemoveLeavers() {
  size_t kept = 0;
  size_t appeared_leavers = 0;
  for (size_t index = 0; index < ids_.size(); ++index) {
    if (rows_[index].is_leaving) {
      needs_extra_work_.erase(ids_[index]);
      appeared_leavers += index < appeared_count_ ? 1 : 0;
    } else {
      ids_[kept++] = ids_[index];
    }
  }
  appeared_count_ -= appeared_leavers;
  ids_.resize(kept);
  std::erase_if(rows_, [](const LiveCharacter& character) { return character.is_leaving; });
  has_leavers_ = false;
}

void CharacterTable::Restore(std::span<const CharacterId> ids, std::span<const CharacterData> saved,
                             CharacterId next_id, bool keeps_reported_states) {
  POSECAST_ASSERT(ids.size() == saved.size());
  POSECAST_ASSERT(std::ranges::is_sorted(ids) && (ids.empty() || ids.back() < next_id));
  std::vector<LiveCharacter> rows;
  rows.reserve(saved.size());
  for (size_t i = 0; i < saved.size(); ++i) {
    LiveCharacter& character = rows.emplace_back(LiveCharacter{saved[i]});
    if (const std::optional<size_t> old = keeps_reported_states ? FindAppeared(ids[i]) : std::nullopt)
      character.reported_states = std::move(rows_[*old].reported_states);
  }
  rows_ = std::move(rows);
  ids_.assign(ids.begin(), ids.end());
  next_id_ = next_id;
  appeared_count_ = ids_.size();
  has_leavers_ = false;
  needs_extra_work_.clear();
}

void CharacterTable::PruneExtraWork() {
  std::erase_if(needs_extra_work_, [this](CharacterId id) {
    const LiveCharacter& character = WithId(id);
    return character.world_commands.empty() && !character.follow && character.weapons.empty() && !character.ragdoll;
  });
}

uint64_t CharacterTable::Hash(uint64_t tick, graph::HashScheme scheme) const {
  Digest digest;
  digest.Add(tick);
  for (size_t index = 0; index < appeared_count_; ++index) digest.Add(ids_[index]).Add(rows_[index].Hash(scheme));
  return digest.value();
}

uint64_t CharacterTable::HashOfAssets() const {
  Digest digest;
  for (const LiveCharacter& character : rows().first(appeared_count_)) {
    character.instance.VisitPrograms(
        [&](uint8_t /*library*/, const graph::Program& program) { digest.Add(program.version); });
  }
  return digest.value();
}

}  // namespace posecast::world_internal
