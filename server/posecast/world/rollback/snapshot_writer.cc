#include "posecast/world/rollback/snapshot_writer.h"

#include "posecast/base/assert.h"
#include "posecast/graph/instance/queries.h"
#include "posecast/graph/instance/snapshot.h"
#include "posecast/messages/converters.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/v1/saved.pb.h"

namespace posecast::world_internal {
namespace {

void WriteRagdoll(const Ragdoll& ragdoll, v1::SavedCharacter::Ragdoll& out) {
  for (const Operation& operation : ragdoll.pose) graph::Write(operation, *out.add_pose());
  out.set_weight(ragdoll.weight);
  out.set_fade_seconds(ragdoll.fade_seconds);
  out.set_moves_character(ragdoll.moves_character);
  out.set_collides(ragdoll.collides);
}

}  // namespace

void WriteSavedCharacter(CharacterId id, const CharacterData& character, const Blackboards& blackboards,
                         const IdNames& names, graph::FieldKeys keys, v1::SavedCharacter& out) {
  out.set_id(id);
  graph::WriteSnapshot(character.instance, keys, *out.mutable_instance());
  out.set_game_id(character.traits.game_id);
  out.set_input(character.traits.input);
  out.set_groups(character.traits.groups);
  out.set_applies_root_motion(character.traits.applies_root_motion != 0);
  out.set_full_detail(character.appearance.keeps_full_detail);
  for (const auto& [name, value] : character.appearance.body_groups)
    wire::Write(SetParameter{name, value}, *out.add_body_groups());
  if (character.follow) wire::Write(*character.follow, *out.mutable_follow());
  out.set_parent_teleports(character.parent_teleports);
  for (const auto& [wield, struck, checked_for, had_window] : character.weapons) {
    v1::SavedCharacter::Weapon& weapon = *out.add_weapons();
    wire::Write(*wield, *weapon.mutable_wield());
    weapon.mutable_struck()->Add(struck.begin(), struck.end());
  }
  if (character.ragdoll) WriteRagdoll(*character.ragdoll, *out.mutable_ragdoll());
  for (const std::string& name : blackboards.BindingsOf(id)) out.add_blackboards(name);
  // Saves the strings of id parameters. GetParameter() calls back for each id whose string the program lacks.
  for (const graph::Parameter& parameter : character.instance.program().parameters) {
    graph::GetParameter(character.instance, parameter,
                        [&](uint64_t hash) { return *out.add_id_names() = names.NameOf(hash); });
  }
}

void WriteSavedWorld(const WorldData& world, double tick_rate, const IdNames& names, v1::SavedWorld& out) {
  POSECAST_ASSERT(world.ids.size() == world.characters.size());
  out.set_tick_rate(tick_rate);
  out.set_tick(world.tick);
  out.set_next_id(world.next_id);
  out.set_timeline(world.timeline);
  for (size_t index = 0; index < world.ids.size(); ++index) {
    WriteSavedCharacter(world.ids[index], world.characters[index], world.blackboards, names, graph::FieldKeys::kNames,
                        *out.add_characters());
  }
  for (const auto& [name, board] : world.blackboards.boards()) {
    v1::SavedBlackboard& saved = *out.add_blackboards();
    saved.set_name(name);
    for (const auto& [key, value] : board.values) wire::Write(SetParameter{key, value}, *saved.add_values());
  }
  world.schedule.Visit([&](const CharacterCommands& entry) { wire::Write(entry, *out.add_scheduled()); });
  for (const auto& [name, obstacle] : world.obstacles) wire::Write(*obstacle, *out.add_obstacles());
}

}  // namespace posecast::world_internal
