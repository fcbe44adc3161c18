#include "posecast/world/characters/spawner.h"

#include <utility>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/messages/converters.h"
#include "posecast/v1/saved.pb.h"
#include "posecast/world/assets/world_assets.h"
#include "posecast/world/bodies/ragdolls.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/characters/id_names.h"
#include "posecast/world/chunks.h"
#include "posecast/world/commands/blackboards.h"
#include "posecast/world/commands/schedule.h"
#include "posecast/world/limits.h"
#include "posecast/world/log/accepted_calls.h"
#include "posecast/world/tick/tick_events.h"

namespace posecast::world_internal {

absl::StatusOr<CharacterId> Spawner::Spawn(const NewCharacter& character) {
  if (characters_.size() >= kMaxCharacters) {
    return absl::ResourceExhaustedError(fmt::format("the world is at its limit of {} characters", kMaxCharacters));
  }
  const bool has_graph = character.rig.empty() || !character.graph.empty() || !character.variation.empty();
  const graph::Catalog& catalog = *assets_.catalog();
  POSECAST_ASSIGN(const graph::Program* program, has_graph
                                                     ? catalog.Find(character.graph, character.variation, character.rig)
                                                     : catalog.FindPlayer(character.rig));
  POSECAST_ASSIGN(const Placement placement, graph::Resolve(character.placement));
  POSECAST_ASSIGN(const double scale, graph::CheckScale(character.scale));
  std::vector<graph::SetCells> parameters;
  for (const SetParameter& parameter : character.parameters) {
    POSECAST_ASSIGN(parameters.emplace_back(), graph::Resolve(parameter, *program));
  }
  std::vector<std::string> bindings;
  for (const std::string& name : character.blackboards) {
    POSECAST_ASSIGN(bindings, blackboards_.AddToBindings(bindings, name));
    POSECAST_TRY(blackboards_.ResolveValues(name, *program, parameters));
  }

  // Nothing can fail from here on.
  const CharacterId id = characters_.next_id();
  for (const SetParameter& parameter : character.parameters) id_names_.Remember(parameter.value);
  blackboards_.SetBindings(id, std::move(bindings));
  const size_t index =
      characters_.Add({graph::Instance(*program, placement, character.seed.value_or(id), parameters, scale),
                       {character.game_id, 0, character.groups, character.applies_root_motion ? 1u : 0u}});
  characters_[index].instance.Start(ThreadWorkspace());
  events_.CollectFromSpawned(index, ThreadWorkspace());
  accepted_calls_.Add([&](v1::LogEntry& entry) { wire::Write(character, *entry.mutable_spawn()); });
  return id;
}

absl::Status Spawner::Despawn(CharacterId id) {
  POSECAST_ASSIGN(const size_t index, characters_.Find(id));
  characters_.MarkLeaving(index);
  blackboards_.SetBindings(id, {});
  schedule_.RemoveAllOf(id);
  accepted_calls_.Add([&](v1::LogEntry& entry) { entry.set_despawn(id); });
  return absl::OkStatus();
}

void Spawner::StartSpawned() {
  graph::Workspace& workspace = ThreadWorkspace();
  for (size_t index = characters_.appeared_count(); index < characters_.size(); ++index) {
    LiveCharacter& character = characters_[index];
    characters_.MarkChanged(character);
    if (character.graph_commands.empty() || character.is_leaving) continue;
    character.instance.Advance(character.graph_commands, 0, workspace);
    character.graph_commands = {};
    events_.CollectFromSpawned(index, workspace);
  }
  events_.FinishSpawned();
}

void Spawner::RemoveDespawned() {
  if (!characters_.has_leavers()) return;
  for (size_t index = 0; index < characters_.size(); ++index) {
    if (!characters_[index].is_leaving) continue;
    ragdolls_.RemoveFromPhysics(index);
    if (index >= characters_.appeared_count()) continue;
    characters_[index].instance.Stop(ThreadWorkspace());
    events_.CollectFromDespawned(index, ThreadWorkspace());
  }
  characters_.RemoveLeavers();
}

}  // namespace posecast::world_internal
