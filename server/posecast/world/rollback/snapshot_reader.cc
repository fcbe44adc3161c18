#include "posecast/world/rollback/snapshot_reader.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/graph/instance/snapshot.h"
#include "posecast/messages/converters.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/v1/saved.pb.h"
#include "posecast/world/chunks.h"
#include "posecast/world/hits/weapons.h"
#include "posecast/world/limits.h"

namespace posecast::world_internal {
namespace {

// Deserializes a ragdoll. Fails if its pose does not fit `skeleton`, or its weight or fade is out of range.
absl::StatusOr<Ragdoll> ReadRagdoll(const v1::SavedCharacter::Ragdoll& message, const Skeleton& skeleton) {
  Ragdoll ragdoll{{}, message.weight(), message.fade_seconds(), message.moves_character(), message.collides()};
  for (const v1::SavedOperation& operation : message.pose()) ragdoll.pose.push_back(graph::Read(operation));
  if (Recipe{ragdoll.pose}.IsWellFormed(skeleton) && ragdoll.weight > 0 && ragdoll.weight <= 1 &&
      ragdoll.fade_seconds >= 0)
    return ragdoll;
  return absl::DataLossError("a ragdoll is malformed");
}

}  // namespace

absl::StatusOr<CharacterData> SnapshotReader::Read(const v1::SavedCharacter& message) {
  POSECAST_ASSIGN(graph::Instance instance, graph::ReadSnapshot(message.instance(), catalog_, ThreadWorkspace()));
  POSECAST_TRY(graph::Resolve(instance.placement()).status());
  CharacterData character{
      std::move(instance),
      {message.game_id(), message.input(), message.groups(), message.applies_root_motion() ? 1u : 0u}};
  character.appearance.keeps_full_detail = message.full_detail();
  for (const v1::SetParameter& group : message.body_groups())
    character.appearance.body_groups[group.name()] = group.value().int_value();
  if (message.has_follow()) {
    character.follow = std::make_shared<const Follow>(wire::Read(message.follow()));
    POSECAST_TRY(graph::Resolve(character.follow->offset).status());
  }
  character.parent_teleports = message.parent_teleports();
  if (std::cmp_greater(message.weapons_size(), kMaxWeapons))
    return absl::DataLossError("a character has too many weapons");
  for (const v1::SavedCharacter::Weapon& weapon : message.weapons()) {
    const auto wield = std::make_shared<const Wield>(wire::Read(weapon.wield()));
    POSECAST_TRY(CheckWeaponValues(*wield, options_));
    character.weapons.push_back({wield, {weapon.struck().begin(), weapon.struck().end()}});
  }
  if (message.has_ragdoll()) {
    if (character.rig().ragdoll.empty()) return absl::DataLossError("a ragdoll's rig has no bodies");
    POSECAST_ASSIGN(character.ragdoll, ReadRagdoll(message.ragdoll(), character.rig().skeleton()));
  }
  for (const std::string& name : message.id_names()) id_names_.Remember(name);
  return character;
}

absl::StatusOr<WorldData> SnapshotReader::Read(const v1::SavedWorld& message) {
  if (message.tick_rate() != options_.tick_rate)
    return absl::FailedPreconditionError(
        fmt::format("this was saved at {:g} Hz, and the world runs at {:g}", message.tick_rate(), options_.tick_rate));
  // Ticks and ids must stay exact when they are converted to doubles, and need room to keep rising.
  constexpr uint64_t kLatest = uint64_t{1} << 48;
  if (message.tick() > kLatest || message.next_id() == 0 || message.next_id() > kLatest)
    return absl::DataLossError("the world's tick or its next id is out of range");
  WorldData saved{message.tick(), message.next_id(), message.timeline()};
  for (const v1::SavedBlackboard& board : message.blackboards()) {
    POSECAST_TRY(saved.blackboards.Create(board.name()));
    POSECAST_ASSIGN(const std::vector<SetParameter> values, wire::ReadAll(board.values()));
    for (const SetParameter& set : values) {
      POSECAST_TRY(saved.blackboards[board.name()].CheckWrite(set));
      saved.blackboards[board.name()].values[set.name] = set.value;
    }
  }
  for (const v1::SavedCharacter& character : message.characters()) {
    if (character.id() <= (saved.ids.empty() ? 0 : saved.ids.back()) || character.id() >= saved.next_id)
      return absl::DataLossError("the characters' ids are out of order");
    POSECAST_ASSIGN(CharacterData read, Read(character));
    saved.ids.push_back(character.id());
    saved.characters.push_back(std::move(read));
    std::vector<std::string> bindings;
    for (const std::string& name : character.blackboards()) {
      POSECAST_ASSIGN(bindings, saved.blackboards.AddToBindings(bindings, name));
    }
    saved.blackboards.SetBindings(character.id(), std::move(bindings));
  }
  for (const v1::CharacterCommands& entry : message.scheduled()) {
    POSECAST_ASSIGN(CharacterCommands read, wire::Read(entry));
    // The first release kept the entries of characters that had left.
    if (std::ranges::binary_search(saved.ids, read.character)) saved.schedule.Add(std::move(read));
  }
  for (const v1::Obstacle& obstacle : message.obstacles()) {
    POSECAST_ASSIGN(saved.obstacles[obstacle.name()], CheckObstacle(wire::Read(obstacle)));
  }
  return saved;
}

}  // namespace posecast::world_internal
