// Converts saved characters and worlds to the messages of saved.proto. snapshot_reader.h converts them back.
#pragma once

#include "posecast/graph/instance/snapshot.h"
#include "posecast/world/characters/id_names.h"
#include "posecast/world/rollback/world_data.h"

namespace posecast::v1 {
class SavedCharacter;
class SavedWorld;
}  // namespace posecast::v1

namespace posecast::world_internal {

// Serializes one character, with its bindings to blackboards and the names of the ids that its parameters hold. `keys`
// says whether the fields of its state are identified by name or by index.
void WriteSavedCharacter(CharacterId id, const CharacterData& character, const Blackboards& blackboards,
                         const IdNames& names, graph::FieldKeys keys, v1::SavedCharacter& out);
// Serializes a whole world. It reads only its arguments, so it may run on any thread.
void WriteSavedWorld(const WorldData& world, double tick_rate, const IdNames& names, v1::SavedWorld& out);

}  // namespace posecast::world_internal
