#include "posecast/world/rollback/restorer.h"

#include <algorithm>

#include "posecast/base/status_macros.h"
#include "posecast/graph/instance/snapshot.h"
#include "posecast/v1/saved.pb.h"
#include "posecast/world/assets/world_assets.h"
#include "posecast/world/bodies/followers.h"
#include "posecast/world/bodies/ragdolls.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/commands/command_queue.h"
#include "posecast/world/history/history_recorder.h"
#include "posecast/world/log/world_log.h"
#include "posecast/world/rollback/rollback_event_filter.h"
#include "posecast/world/rollback/saver.h"
#include "posecast/world/tick/tick_events.h"
#include "posecast/world/tick/tick_reporter.h"
#include "posecast/world/tick/world_clock.h"

namespace posecast::world_internal {

absl::Status Restorer::RestoreCharacter(CharacterId id, const CharacterData& saved) {
  POSECAST_ASSIGN(const size_t index, uses_.characters.Find(id));
  if (uses_.clock.is_mid_tick() || index >= uses_.characters.appeared_count())
    return absl::FailedPreconditionError("a character is restored between ticks, once it has appeared");
  if (saved.ragdoll && !uses_.ragdolls.has_physics())
    return absl::FailedPreconditionError("this is a ragdoll, and the world was made without physics");
  uses_.commands.DropForRestore(index);
  uses_.ragdolls.RemoveFromPhysics(index);
  uses_.recorder.NoteCharacterRestore();

  LiveCharacter& character = uses_.characters[index];
  const bool changes_windows = !character.instance.HasSameWindows(saved.instance);
  if (changes_windows) uses_.events.CountWindowsOfRestored(index, -1);
  // Clients must see one more teleport, whatever the saved count is.
  const uint32_t teleports = character.shown_teleports() + 1;
  static_cast<CharacterData&>(character) = saved;
  character.is_restored = true;
  character.teleport_offset += teleports - character.shown_teleports();
  if (changes_windows) {
    uses_.events.CountWindowsOfRestored(index, 1);
    uses_.clock.NoteWaitingCall();
  }

  if (character.follow && !uses_.followers.Check(index, *character.follow).ok()) character.follow = nullptr;
  Reconnect(index);
  uses_.log.Add([&](v1::LogEntry& entry) {
    uses_.saver.WriteCharacter(index, graph::FieldKeys::kNames, *entry.mutable_restore_character());
  });
  return absl::OkStatus();
}

bool Restorer::CanRollBackTo(uint64_t tick) const {
  return tick <= uses_.clock.tick() && uses_.event_filter.CanReturnTo(tick);
}

absl::Status Restorer::RestoreWorld(const WorldData& saved) {
  return ReplaceWorld(saved, CanRollBackTo(saved.tick) && uses_.event_filter.TimelineOf(saved.tick) == saved.timeline);
}

absl::Status Restorer::RestoreLoggedWorld(const WorldData& saved, bool was_rollback) {
  return ReplaceWorld(saved, was_rollback && CanRollBackTo(saved.tick));
}

absl::Status Restorer::ReplaceWorld(const WorldData& saved, bool is_rollback) {
  CharacterTable& characters = uses_.characters;
  const auto is_ragdoll = [](const CharacterData& character) { return character.ragdoll.has_value(); };
  if (!uses_.ragdolls.has_physics() && std::ranges::any_of(saved.characters, is_ragdoll))
    return absl::FailedPreconditionError("this has ragdolls, and the world was made without physics");
  for (const CharacterId id : characters.needs_extra_work()) uses_.ragdolls.RemoveFromPhysics(characters.IndexOf(id));

  uses_.obstacles.Restore(saved.obstacles);
  characters.Restore(saved.ids, saved.characters, saved.next_id, /*keeps_reported_states=*/is_rollback);
  uses_.clock.Restore(saved.tick, is_rollback);
  uses_.commands.Restore(saved.blackboards, saved.schedule);
  uses_.reporter.Clear();
  uses_.events.Clear();
  for (size_t index = 0; index < characters.size(); ++index) Reconnect(index);
  uses_.recorder.RecordRestored(saved.tick, is_rollback);
  if (is_rollback) {
    uses_.event_filter.ReturnTo(saved.tick);
  } else {
    uses_.event_filter.StartAt(saved.tick, saved.timeline);
  }
  uses_.assets.pins().NoteRestore(saved.tick, is_rollback);
  uses_.log.Add([&](v1::LogEntry& entry) {
    uses_.saver.WriteWorld(is_rollback ? *entry.mutable_roll_back() : *entry.mutable_restore_world());
  });
  return absl::OkStatus();
}

void Restorer::Reconnect(size_t index) {
  CharacterTable& characters = uses_.characters;
  LiveCharacter& character = characters[index];
  characters.NextRevision();
  characters.MarkChanged(character);
  uses_.assets.pins().Pin(character.instance);
  if (!character.follow && character.weapons.empty() && !character.ragdoll) return;
  characters.MarkForExtraWork(characters.id_at(index));
  uses_.followers.NoteLink(index, character.parent());
  uses_.ragdolls.RestartRestored(index);
}

void Restorer::Confirm(uint64_t tick) {
  uses_.event_filter.Confirm(tick);
  uses_.log.Add([&](v1::LogEntry& entry) { entry.set_confirm(tick); });
}

}  // namespace posecast::world_internal
