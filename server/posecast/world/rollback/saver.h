// Copies a world's state out of its parts, for a save, a snapshot, a checkpoint or a log.
#pragma once

#include <absl/status/status.h>

#include "posecast/graph/instance/snapshot.h"
#include "posecast/world/rollback/snapshot_writer.h"
#include "posecast/world/rollback/world_data.h"

namespace posecast::world_internal {

class CharacterTable;
class RollbackEventFilter;
class WorldClock;

// Knows which parts make up a world's saved state, and reads them. Restorer does the reverse. It runs on the world's
// thread, and changes nothing in the world.
class Saver {
 public:
  Saver(const WorldClock& clock, const CharacterTable& characters, const IdNames& id_names,
        const Blackboards& blackboards, const Schedule& schedule, const Obstacles& obstacles,
        const RollbackEventFilter& filter)
      : clock_(clock),
        characters_(characters),
        id_names_(id_names),
        blackboards_(blackboards),
        schedule_(schedule),
        obstacles_(obstacles),
        filter_(filter) {}

  // Returns an error unless a tick has ended and no call waits for the next.
  absl::Status CheckCanSave() const;

  // Overwrites `saved` with the world's state, reusing its memory. CheckCanSave() must have passed.
  void CopyWorld(WorldData& saved) const;
  // These are the two halves of CopyWorld(), for a checkpoint that takes them at different times. CopyCharacters()
  // copies the characters whose ids CopyAllButCharacters() has put in `saved`. No tick may begin between them.
  void CopyAllButCharacters(WorldData& saved) const;
  void CopyCharacters(WorldData& saved) const;

  // These serialize the current state of the world, or of the character at `index`, into a protobuf message.
  void WriteWorld(v1::SavedWorld& out) const;
  void WriteCharacter(size_t index, graph::FieldKeys keys, v1::SavedCharacter& out) const;

 private:
  const WorldClock& clock_;
  const CharacterTable& characters_;
  const IdNames& id_names_;
  const Blackboards& blackboards_;
  const Schedule& schedule_;
  const Obstacles& obstacles_;
  const RollbackEventFilter& filter_;
};

}  // namespace posecast::world_internal
