// Adds characters to a world and removes them: it handles the calls, and completes them on the next tick.
#pragma once

#include <absl/status/statusor.h>

#include "posecast/wire/command.h"

namespace posecast::world_internal {

class AcceptedCalls;
class Blackboards;
class CharacterTable;
class IdNames;
class Ragdolls;
class Schedule;
class TickEvents;
class WorldAssets;

// Spawns and despawns characters. It runs on the world's thread.
class Spawner {
 public:
  Spawner(const WorldAssets& assets, CharacterTable& characters, IdNames& id_names, Blackboards& blackboards,
          Schedule& schedule, Ragdolls& ragdolls, TickEvents& events, AcceptedCalls& accepted_calls)
      : assets_(assets),
        characters_(characters),
        id_names_(id_names),
        blackboards_(blackboards),
        schedule_(schedule),
        ragdolls_(ragdolls),
        events_(events),
        accepted_calls_(accepted_calls) {}

  // These implement World::Spawn and World::Despawn.
  absl::StatusOr<CharacterId> Spawn(const NewCharacter& character);
  absl::Status Despawn(CharacterId id);

  // Applies the graph commands of the characters that appear on this tick. No time passes for them yet.
  void StartSpawned();
  // Removes despawned characters, and delivers an end for each window that they had open.
  void RemoveDespawned();

 private:
  const WorldAssets& assets_;
  CharacterTable& characters_;
  IdNames& id_names_;
  Blackboards& blackboards_;
  Schedule& schedule_;
  Ragdolls& ragdolls_;
  TickEvents& events_;
  AcceptedCalls& accepted_calls_;
};

}  // namespace posecast::world_internal
