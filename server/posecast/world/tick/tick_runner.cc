#include "posecast/world/tick/tick_runner.h"

#include <algorithm>

#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/base/prefetch.h"
#include "posecast/base/status_macros.h"
#include "posecast/messages/converters.h"
#include "posecast/v1/saved.pb.h"
#include "posecast/world/assets/world_assets.h"
#include "posecast/world/bodies/followers.h"
#include "posecast/world/bodies/ragdolls.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/characters/spawner.h"
#include "posecast/world/chunks.h"
#include "posecast/world/commands/command_queue.h"
#include "posecast/world/commands/world_commands.h"
#include "posecast/world/history/history_recorder.h"
#include "posecast/world/hits/weapons.h"
#include "posecast/world/log/world_log.h"
#include "posecast/world/tick/tick_events.h"
#include "posecast/world/tick/tick_reporter.h"
#include "posecast/world/tick/world_clock.h"

namespace posecast::world_internal {

TickRunner::TickRunner(const Dependencies& uses) : uses_(uses), derived_placements_(uses.characters) {}

void TickRunner::BeginTick() {
  EndTick({});
  const uint64_t tick = uses_.clock.tick() + 1;
  uses_.log.Add([&](v1::LogEntry& entry) { entry.set_begin_tick(tick); });
  uses_.reporter.BeginTick();
  uses_.commands.CloseForTick();

  uses_.clock.BeginTick();
  uses_.characters.NextRevision();
  uses_.recorder.MarkOutdated();
  uses_.events.BeginTick();
  ApplyWorldCommands();
  uses_.spawner.StartSpawned();
  uses_.spawner.RemoveDespawned();
  AdvanceGraphs();
  ApplyRemainingWorldCommands();
  uses_.weapons.PrepareSwings();
  uses_.reporter.SortFailures();

  const TickRuns runs = uses_.assets.pins().NoteTick(tick);
  uses_.events.FilterRepeats(tick, uses_.clock.timeline(), runs);
  if (runs.now % uses_.clock.TicksIn(1) == 0) ReleaseUnusedPrograms();
}

void TickRunner::ApplyWorldCommands() {
  CharacterTable& characters = uses_.characters;
  for (const CharacterId id : characters.needs_extra_work()) {
    const size_t index = characters.IndexOf(id);
    if (!characters[index].is_leaving) uses_.world_commands.ApplyWaiting(index);
  }
  characters.PruneExtraWork();
  uses_.followers.PruneLinks();
}

void TickRunner::ApplyRemainingWorldCommands() {
  CharacterTable& characters = uses_.characters;
  for (const CharacterId id : characters.needs_extra_work()) {
    const size_t index = characters.IndexOf(id);
    if (characters[index].world_commands.empty()) continue;
    uses_.world_commands.ApplyWaiting(index);
    POSECAST_ASSERT(characters[index].world_commands.empty());
    uses_.recorder.MarkChunkStale(index);
  }
}

void TickRunner::AdvanceGraphs() {
  const size_t first_spawned = uses_.characters.AdmitSpawned();
  uses_.events.PrepareChunks();
  uses_.recorder.OpenTick(uses_.clock.tick());
  uses_.threads(ChunksFor(uses_.characters.size()), [&](size_t chunk) { AdvanceChunk(chunk, first_spawned); });
  uses_.events.JoinChunks();
}

// This is the hottest loop of a tick. It writes each character into the history at once, while its state is in cache.
void TickRunner::AdvanceChunk(size_t chunk, size_t first_spawned) {
  // This much covers the state block of most characters.
  constexpr size_t kUsualBlockBytes = 3072;
  CharacterTable& characters = uses_.characters;
  const std::span<LiveCharacter> rows = characters.rows();
  graph::Workspace& workspace = ThreadWorkspace();
  std::vector<WorldEvent>& events = uses_.events.StartChunk(chunk);
  History::Writer history = uses_.recorder.WriterOf(chunk);
  const double seconds = uses_.clock.tick_seconds();
  const size_t end = std::min(rows.size(), (chunk + 1) * kChunkSize);
  for (size_t index = chunk * kChunkSize; index < end; ++index) {
    if (index + 4 < rows.size()) Prefetch(rows[index + 4]);
    if (index + 2 < rows.size()) {
      Prefetch<4>(rows[index + 2].instance.block(), kUsualBlockBytes);
      PrefetchLines<2>(rows[index + 2].graph_commands.simple.assignments.data());
    }
    LiveCharacter& character = rows[index];
    if (index < first_spawned) {
      character.motion = character.instance.Advance(character.graph_commands, seconds, workspace);
      character.graph_commands.Clear();
      if (workspace.has_changed_structure) characters.MarkChanged(character);
      if (character.motion != Motion() && character.traits.applies_root_motion != 0 && !character.is_limp())
        character.instance.MoveBy(character.motion);
      if (!workspace.events.delivered().empty()) uses_.events.Collect(index, workspace, events);
    }
    const bool has_new_activity = index < first_spawned && (workspace.has_changed_states ||
                                                            workspace.events.has_edges() || character.is_restored);
    if (has_new_activity) history.PrefetchActivity();
    Activity& activity = history.Add(characters.id_at(index), character);
    if (has_new_activity) NoteActivity(activity, character, workspace);
  }
}

void TickRunner::NoteActivity(Activity& activity, LiveCharacter& character, const graph::Workspace& workspace) const {
  const uint64_t tick = uses_.clock.tick();
  activity.ForgetBefore(static_cast<double>(uses_.recorder.history().oldest()));
  activity.UpdateWindows(character.instance, tick, workspace.events.delivered());
  if (std::exchange(character.is_restored, false) || workspace.has_changed_states)
    activity.UpdateStates(character.instance, tick);
}

void TickRunner::ReleaseUnusedPrograms() {
  const ProgramPins::Programs released =
      uses_.assets.pins().Release(uses_.events.RunsOfLingeringEvents(), [this](auto visit) {
        for (const LiveCharacter& character : uses_.characters.rows()) visit(character.instance);
      });
  if (released.empty()) return;
  for (const std::shared_ptr<const graph::Program>& program : released) uses_.recorder.ForgetLibrary(&program->library);
  uses_.reporter.CopyReportedNames();
}

absl::Status TickRunner::Correct(const Correction& correction) {
  if (!uses_.clock.is_mid_tick())
    return absl::FailedPreconditionError("a correction comes between the halves of a tick; otherwise send a Place");
  const std::optional<size_t> index = uses_.characters.FindAppeared(correction.character);
  if (!index) return absl::NotFoundError(fmt::format("this tick has no character {}", correction.character));
  Place resolved = correction.place;
  POSECAST_ASSIGN(resolved.placement, graph::Resolve(correction.place.placement));
  uses_.characters[*index].instance.MoveTo(resolved);
  // The recipe must be written again too, since it may depend on a world-space target, as IK does.
  uses_.recorder.MarkChunkStale(*index);
  uses_.log.Add([&](v1::LogEntry& entry) { wire::Write(correction, *entry.mutable_correct()); });
  return absl::OkStatus();
}

void TickRunner::EndTick(const LoggedResults& logged) {
  if (!uses_.clock.is_mid_tick()) return;
  uses_.clock.EndTick();
  derived_placements_.BeginTick(logged.placements);
  MoveBodies();
  if (logged.face_up) uses_.ragdolls.SetFaceUp(*logged.face_up);
  uses_.recorder.CloseTick();
  const SwingStrikes& strikes = uses_.weapons.SweepSwings(logged.strikes);
  LogEndOfTick(strikes);
  uses_.reporter.DeliverStrikes(strikes.strikes);
}

void TickRunner::MoveBodies() {
  const CharacterTable& characters = uses_.characters;
  if (characters.needs_extra_work().empty()) return;
  for (const CharacterId id : characters.needs_extra_work()) {
    const std::optional<size_t> index = characters.FindAppeared(id);
    if (index && (characters[*index].follow || characters[*index].ragdoll)) uses_.recorder.MarkChunkStale(*index);
  }
  uses_.ragdolls.Move(derived_placements_);
  uses_.followers.Move(derived_placements_);
}

void TickRunner::LogEndOfTick(const SwingStrikes& strikes) {
  uses_.log.Add([&](v1::LogEntry& entry) {
    v1::LogEntry::EndTick& out = *entry.mutable_end_tick();
    wire::WriteAll(derived_placements_.SortedByCharacter(), *out.mutable_derived());
    for (size_t i = 0; i < strikes.strikes.size(); ++i) {
      v1::LogEntry::SwingStrike& strike = *out.add_strikes();
      strike.set_swing(strikes.swing_indices[i]);
      wire::Write(strikes.strikes[i], *strike.mutable_strike());
    }
    for (const CharacterId id : uses_.ragdolls.ListFaceUp()) out.add_face_up(id);
    out.set_hash(uses_.characters.Hash(uses_.clock.tick()));
    out.set_assets(uses_.characters.HashOfAssets());
  });
}

}  // namespace posecast::world_internal
