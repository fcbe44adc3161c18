// Snapshots: a character's or a world's state as the bytes of a file, which docs/rollback.md describes.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "posecast/graph/instance/instance.h"
#include "posecast/graph/instance/snapshot.h"
#include "posecast/wire/command.h"

namespace posecast::v1 {
class SavedCharacter;
class SavedWorld;
}  // namespace posecast::v1

namespace posecast::world_internal {

class CharacterTable;
class IdNames;
class Restorer;
class Saver;
class SnapshotReader;
class WorldAssets;
struct LiveCharacter;

// Saves and loads snapshots, and the saved states in the entries of a log. It runs on the world's thread.
class Snapshots {
 public:
  Snapshots(const WorldOptions& options, const WorldAssets& assets, const CharacterTable& characters, IdNames& id_names,
            const Saver& saver, Restorer& restorer)
      : options_(options),
        assets_(assets),
        characters_(characters),
        id_names_(id_names),
        saver_(saver),
        restorer_(restorer) {}

  // Implements World::SaveSnapshot. With FieldKeys::kIndices a character's snapshot is smaller, but only the same
  // release can load it, and only while its graphs are in use. A world's snapshot always has names.
  absl::StatusOr<std::string> Save(CharacterId id, graph::FieldKeys keys = graph::FieldKeys::kNames) const;
  // Implements World::LoadSnapshot.
  absl::Status Load(std::string_view snapshot, CharacterId id);

  // Restores a character from a message.
  absl::Status LoadCharacter(CharacterId id, const v1::SavedCharacter& message);
  // Restores the world from a log's message. `was_rollback` says whether the logged restore was a rollback.
  absl::Status LoadLoggedWorld(const v1::SavedWorld& message, bool was_rollback);

 private:
  SnapshotReader MakeReader();
  // Asks the catalog's archive of old versions to retain the programs of `characters`, so that their snapshot still
  // loads after a reload.
  void KeepProgramsOf(std::span<const LiveCharacter> characters) const;

  const WorldOptions& options_;
  const WorldAssets& assets_;
  const CharacterTable& characters_;
  IdNames& id_names_;
  const Saver& saver_;
  Restorer& restorer_;
};

}  // namespace posecast::world_internal
