#include "posecast/world/rollback/snapshots.h"

#include <set>

#include "posecast/base/status_macros.h"
#include "posecast/graph/instance/snapshot.h"
#include "posecast/storage/records.h"
#include "posecast/v1/saved.pb.h"
#include "posecast/world/assets/world_assets.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/rollback/restorer.h"
#include "posecast/world/rollback/saver.h"
#include "posecast/world/rollback/snapshot_reader.h"

namespace posecast::world_internal {

absl::StatusOr<std::string> Snapshots::Save(CharacterId id, graph::FieldKeys keys) const {
  v1::Snapshot message;
  if (id == 0) {
    POSECAST_TRY(saver_.CheckCanSave());
    saver_.WriteWorld(*message.mutable_world());
    KeepProgramsOf(characters_.rows());
  } else {
    POSECAST_ASSIGN(const size_t index, characters_.Find(id));
    saver_.WriteCharacter(index, keys, *message.mutable_character());
    if (keys == graph::FieldKeys::kNames) KeepProgramsOf(characters_.rows().subspan(index, 1));
  }
  if (message.ByteSizeLong() > INT32_MAX)
    return absl::ResourceExhaustedError("the snapshot would be over the limit of 2 GiB");
  return SingleRecordFile(FileKind::kSnapshot, message);
}

void Snapshots::KeepProgramsOf(std::span<const LiveCharacter> characters) const {
  std::set<const graph::Program*> programs;
  for (const LiveCharacter& character : characters)
    character.instance.VisitPrograms(
        [&](uint8_t /*library*/, const graph::Program& program) { programs.insert(&program); });
  for (const graph::Program* program : programs) assets_.catalog()->archive().KeepForSnapshot(*program);
}

absl::Status Snapshots::Load(std::string_view snapshot, CharacterId id) {
  v1::Snapshot message;
  POSECAST_TRY(ReadSingleRecord(FileKind::kSnapshot, snapshot, message));
  if (message.has_world() != (id == 0))
    return absl::InvalidArgumentError(id == 0 ? "this is a character's snapshot, not a world's"
                                              : "this is a world's snapshot, not a character's");
  if (id != 0) return LoadCharacter(id, message.character());
  POSECAST_ASSIGN(const WorldData saved, MakeReader().Read(message.world()));
  return restorer_.RestoreWorld(saved);
}

absl::Status Snapshots::LoadCharacter(CharacterId id, const v1::SavedCharacter& message) {
  POSECAST_ASSIGN(const CharacterData saved, MakeReader().Read(message));
  return restorer_.RestoreCharacter(id, saved);
}

absl::Status Snapshots::LoadLoggedWorld(const v1::SavedWorld& message, bool was_rollback) {
  POSECAST_ASSIGN(const WorldData saved, MakeReader().Read(message));
  return restorer_.RestoreLoggedWorld(saved, was_rollback);
}

SnapshotReader Snapshots::MakeReader() { return {*assets_.catalog(), options_, id_names_}; }

}  // namespace posecast::world_internal
