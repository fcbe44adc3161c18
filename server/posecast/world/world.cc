#include "posecast/world/world.h"

#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/messages/converters.h"
#include "posecast/world/assets/reloader.h"
#include "posecast/world/assets/world_assets.h"
#include "posecast/world/bodies/followers.h"
#include "posecast/world/bodies/obstacles.h"
#include "posecast/world/bodies/ragdolls.h"
#include "posecast/world/characters/character_queries.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/characters/id_names.h"
#include "posecast/world/characters/spawner.h"
#include "posecast/world/commands/blackboards.h"
#include "posecast/world/commands/command_queue.h"
#include "posecast/world/commands/command_trials.h"
#include "posecast/world/commands/schedule.h"
#include "posecast/world/commands/world_commands.h"
#include "posecast/world/history/history_recorder.h"
#include "posecast/world/history/poser.h"
#include "posecast/world/hits/hit_queries.h"
#include "posecast/world/hits/obstacle_index.h"
#include "posecast/world/hits/shot_list.h"
#include "posecast/world/hits/weapons.h"
#include "posecast/world/log/accepted_calls.h"
#include "posecast/world/log/checkpoints.h"
#include "posecast/world/log/world_log.h"
#include "posecast/world/options.h"
#include "posecast/world/rollback/restorer.h"
#include "posecast/world/rollback/rollback_event_filter.h"
#include "posecast/world/rollback/saver.h"
#include "posecast/world/rollback/snapshots.h"
#include "posecast/world/tick/tick_events.h"
#include "posecast/world/tick/tick_reporter.h"
#include "posecast/world/tick/tick_runner.h"
#include "posecast/world/tick/world_clock.h"
#include "posecast/world/world_internals.h"

namespace posecast {
namespace world_internal {

// How far back a world can be rolled and still know which events it has delivered.
constexpr double kRollbackSeconds = 10;

// Builds a world's parts and connects them. Each part is given references to just the parts that it uses, all of which
// come before it here. No part knows this struct.
struct WiredParts {
  WiredParts(std::shared_ptr<const graph::Catalog> catalog, WorldOptions world_options, WorldHost world_host)
      : options(std::move(world_options)),
        // The history never reaches further back than a rollback, except for its extra tick for weapons.
        assets(std::move(catalog), clock.TicksIn(kRollbackSeconds) + 3),
        host(std::move(world_host)) {}

  const WorldOptions options;

  // State that depends on nothing else.
  WorldClock clock{options.tick_rate};
  WorldAssets assets;
  CharacterTable characters;
  IdNames id_names;
  Blackboards blackboards;
  Schedule schedule;
  WorldLog log;
  // The physics points into rigs, so it must be destroyed before the assets and the characters that own them.
  const WorldHost host;

  // What ticks produce. The history has one extra tick, so that a weapon can rewind by all of `history_seconds` from
  // the start of a tick.
  RollbackEventFilter event_filter{clock.TicksIn(kRollbackSeconds), clock.timeline()};
  TickEvents events{characters, event_filter};
  TickReporter reporter{clock, characters, events, event_filter};
  HistoryRecorder recorder{clock.TicksIn(options.history_seconds) + 1, characters, host.threads};

  // What characters have besides their graphs.
  Obstacles obstacles{options.ground, host.physics.get(), log};
  Ragdolls ragdolls{host.physics.get(), host.threads, clock, characters, recorder.history(), reporter};
  Followers followers{characters};
  ObstacleIndex obstacle_index{obstacles};
  ShotList shots{clock};
  HitQueries hits{{options, assets, characters, recorder.history(), obstacle_index, shots, log}};
  Weapons weapons{options, clock, assets, characters, recorder.history(), obstacle_index, hits, event_filter, reporter};

  // Saving.
  Saver saver{clock, characters, id_names, blackboards, schedule, obstacles, event_filter};
  Checkpoints checkpoints{options, clock, assets, id_names, saver, log};

  // Calls that wait for the next tick.
  AcceptedCalls accepted_calls{clock, assets, log, checkpoints};
  CommandTrials trials{clock, characters};
  Reloader reloader{assets, characters, blackboards, trials, checkpoints, log};
  WorldCommands world_commands{characters, followers, ragdolls, weapons};
  CommandQueue commands{{clock, assets, characters, id_names, blackboards, schedule, trials, reloader, world_commands,
                         accepted_calls, checkpoints, reporter}};
  Spawner spawner{assets, characters, id_names, blackboards, schedule, ragdolls, events, accepted_calls};

  // Ticking and restoring, which drive the parts above.
  TickRunner ticks{{host.threads, clock, assets, characters, commands, world_commands, spawner, followers, ragdolls,
                    weapons, recorder, events, reporter, log}};
  Restorer restorer{{clock, assets, characters, commands, obstacles, followers, ragdolls, recorder, event_filter,
                     events, reporter, saver, log}};
  Snapshots snapshots{options, assets, characters, id_names, saver, restorer};

  // Reading.
  CharacterQueries queries{clock, characters, id_names, blackboards, ragdolls};
  Poser poser{characters, recorder, host.threads};
  WorldInternals internals{WorldView({characters, recorder, clock, assets, id_names, events, reporter, poser, snapshots,
                                      options, host.threads}),
                           {hits, obstacles, snapshots, checkpoints, log, ticks, weapons}};
};

}  // namespace world_internal

struct World::Parts : world_internal::WiredParts {
  using WiredParts::WiredParts;
};

absl::StatusOr<World> World::Create(std::shared_ptr<const graph::Catalog> catalog, const WorldOptions& options,
                                    WorldHost host) {
  if (catalog == nullptr || host.threads == nullptr)
    return absl::InvalidArgumentError("a world needs a catalog, and threads");
  POSECAST_TRY(CheckWorldOptions(options));
  return World(std::make_unique<Parts>(std::move(catalog), options, std::move(host)));
}

World::World(std::unique_ptr<Parts> parts) : parts_(std::move(parts)), internals_(&parts_->internals) {}
World::World(World&& other) noexcept = default;
World& World::operator=(World&& other) noexcept = default;
World::~World() = default;

absl::StatusOr<CharacterId> World::Spawn(const NewCharacter& character) { return parts_->spawner.Spawn(character); }

absl::Status World::Despawn(CharacterId id) { return parts_->spawner.Despawn(id); }

absl::Status World::Send(CharacterId id, std::span<const Command> commands, uint64_t tick) {
  return parts_->commands.Send(id, commands, tick);
}

absl::Status World::WriteBlackboard(const std::string& name, std::span<const SetParameter> values) {
  return parts_->commands.WriteBlackboard(name, values);
}

absl::Status World::DeleteBlackboard(const std::string& name) { return parts_->commands.DeleteBlackboard(name); }

absl::StatusOr<std::vector<SetParameter>> World::GetBlackboard(const std::string& name) const {
  return parts_->blackboards.ValuesOf(name);
}

absl::Status World::SetObstacles(std::span<const Obstacle> set, std::span<const std::string> remove) {
  return parts_->obstacles.Change(set, remove);
}

absl::Status World::Reload(std::shared_ptr<const graph::Catalog> catalog) {
  return parts_->reloader.Reload(std::move(catalog));
}

void World::BeginTick() { parts_->ticks.BeginTick(); }

absl::Status World::Correct(const Correction& correction) { return parts_->ticks.Correct(correction); }

void World::EndTick() { parts_->ticks.EndTick({}); }

const TickReport& World::Report() { return parts_->reporter.Report(); }

std::span<const WorldEvent> World::events() const { return parts_->events.delivered(); }

absl::StatusOr<std::vector<Hit>> World::FindHits(const HitQuery& query) const { return parts_->hits.FindHits(query); }

absl::StatusOr<ExplainedHits> World::ExplainHits(const HitQuery& query) const {
  ExplainedHits answer;
  POSECAST_ASSIGN(answer.hits,
                  parts_->hits.FindHits(query, world_internal::HitQueries::NeverStop, &answer.explanation));
  return answer;
}

absl::StatusOr<Location> World::Locate(const LocateQuery& query) const { return parts_->hits.Locate(query); }

absl::StatusOr<CharacterState> World::GetCharacter(CharacterId id) const { return parts_->queries.GetCharacter(id); }

absl::StatusOr<Explanation> World::Explain(CharacterId id) const { return parts_->queries.Explain(id); }

absl::Status World::Save(CharacterId id, std::optional<SavedCharacter>& saved) const {
  POSECAST_ASSIGN(const size_t index, parts_->characters.Find(id));
  const CharacterData& data = parts_->characters[index];
  if (!saved) saved = SavedCharacter();
  if (saved->data_ == nullptr) {
    saved->data_ = std::make_unique<CharacterData>(data);
  } else {
    *saved->data_ = data;
  }
  return absl::OkStatus();
}

absl::Status World::Restore(CharacterId id, const SavedCharacter& saved) {
  if (saved.data_ == nullptr) return absl::InvalidArgumentError("this saved character has been moved from");
  return parts_->restorer.RestoreCharacter(id, *saved.data_);
}

absl::Status World::Save(SavedWorld& saved) const {
  POSECAST_TRY(parts_->saver.CheckCanSave());
  if (saved.data_ == nullptr) saved.data_ = std::make_unique<WorldData>();
  parts_->saver.CopyWorld(*saved.data_);
  saved.tick = saved.data_->tick;
  return absl::OkStatus();
}

absl::Status World::Restore(const SavedWorld& saved) {
  if (saved.data_ == nullptr) return parts_->restorer.RestoreWorld(WorldData());
  return parts_->restorer.RestoreWorld(*saved.data_);
}

void World::Confirm(uint64_t tick) { parts_->restorer.Confirm(tick); }

absl::StatusOr<uint64_t> World::Hash(CharacterId id) const {
  POSECAST_ASSIGN(const size_t index, parts_->characters.Find(id));
  return parts_->characters[index].Hash();
}

uint64_t World::Hash() const { return parts_->characters.Hash(tick()); }

absl::StatusOr<std::string> World::SaveSnapshot(CharacterId id) const { return parts_->snapshots.Save(id); }

absl::Status World::LoadSnapshot(std::string_view snapshot, CharacterId id) {
  return parts_->snapshots.Load(snapshot, id);
}

absl::Status World::Record(const std::filesystem::path& file, const LogOptions& options) {
  return parts_->checkpoints.StartLogFile(file, options.queries);
}

absl::Status World::recording_status() const { return parts_->log.file_status(); }

const std::shared_ptr<const graph::Catalog>& World::catalog() const { return parts_->assets.catalog(); }

const WorldOptions& World::options() const { return parts_->options; }

double World::tick_rate() const { return parts_->clock.tick_rate(); }

uint64_t World::tick() const { return parts_->clock.tick(); }

bool World::is_mid_tick() const { return parts_->clock.is_mid_tick(); }

std::span<const CharacterId> World::characters() const { return parts_->characters.appeared_ids(); }

const Rig& World::rig(CharacterId id) const { return parts_->characters.WithId(id).rig(); }

const Placement& World::placement(CharacterId id) const { return parts_->characters.WithId(id).instance.placement(); }

Recipe World::Describe(CharacterId id, std::vector<Operation>& storage) const {
  return parts_->poser.RecipeOf(id, storage);
}

void World::Pose(std::span<const CharacterId> ids, PoseVisitor visit) const { parts_->poser.Pose(ids, visit); }

absl::Status World::PosePast(std::span<const CharacterAt> list, PoseVisitor visit) const {
  return parts_->poser.PosePast(list, visit);
}

}  // namespace posecast
