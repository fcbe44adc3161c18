// Converts the messages of saved.proto to saved characters and worlds, and checks all that is in them.
#pragma once

#include <absl/status/statusor.h>

#include "posecast/graph/catalog.h"
#include "posecast/world/characters/id_names.h"
#include "posecast/world/rollback/world_data.h"

namespace posecast::v1 {
class SavedCharacter;
class SavedWorld;
}  // namespace posecast::v1

namespace posecast::world_internal {

// Deserializes saved characters and worlds, for a world with the given `catalog` and `options`. The messages are
// untrusted, so it refuses any state that such a world could not run. It adds the strings of id parameters to
// `id_names`.
class SnapshotReader {
 public:
  SnapshotReader(const graph::Catalog& catalog, const WorldOptions& options, IdNames& id_names)
      : catalog_(catalog), options_(options), id_names_(id_names) {}

  absl::StatusOr<CharacterData> Read(const v1::SavedCharacter& message);
  absl::StatusOr<WorldData> Read(const v1::SavedWorld& message);

 private:
  const graph::Catalog& catalog_;
  const WorldOptions& options_;
  IdNames& id_names_;
};

}  // namespace posecast::world_internal
