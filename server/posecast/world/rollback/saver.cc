#include "posecast/world/rollback/saver.h"

#include <algorithm>

#include "posecast/base/assert.h"
#include "posecast/graph/instance/snapshot.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/rollback/rollback_event_filter.h"
#include "posecast/world/tick/world_clock.h"

namespace posecast::world_internal {

absl::Status Saver::CheckCanSave() const {
  if (!clock_.is_mid_tick() && !clock_.has_waiting_calls()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "a world is saved straight after a tick has ended, before any command for the next");
}

void Saver::CopyWorld(WorldData& saved) const {
  POSECAST_ASSERT(CheckCanSave().ok());
  CopyAllButCharacters(saved);
  CopyCharacters(saved);
}

void Saver::CopyAllButCharacters(WorldData& saved) const {
  saved.tick = clock_.tick();
  saved.next_id = characters_.next_id();
  saved.timeline = filter_.TimelineOf(clock_.tick());
  saved.ids.assign(characters_.ids().begin(), characters_.ids().end());
  saved.blackboards = blackboards_;
  saved.schedule = schedule_;
  saved.obstacles = obstacles_.all();
}

void Saver::CopyCharacters(WorldData& saved) const {
  POSECAST_ASSERT(saved.tick == clock_.tick() && saved.ids.size() <= characters_.size());
  POSECAST_ASSERT(std::ranges::equal(saved.ids, characters_.ids().first(saved.ids.size())));
  const std::span<const LiveCharacter> rows = characters_.rows().first(saved.ids.size());
  saved.characters.assign(rows.begin(), rows.end());
}

void Saver::WriteWorld(v1::SavedWorld& out) const {
  WorldData saved;
  CopyWorld(saved);
  WriteSavedWorld(saved, clock_.tick_rate(), id_names_, out);
}

void Saver::WriteCharacter(size_t index, graph::FieldKeys keys, v1::SavedCharacter& out) const {
  WriteSavedCharacter(characters_.id_at(index), characters_[index], blackboards_, id_names_, keys, out);
}

}  // namespace posecast::world_internal
