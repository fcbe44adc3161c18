// The state of a whole world that is saved and restored. SavedWorld holds one, and snapshots are written from one.
#pragma once

#include <cstdint>
#include <vector>

#include "posecast/world/bodies/obstacles.h"
#include "posecast/world/characters/character_data.h"
#include "posecast/world/commands/blackboards.h"
#include "posecast/world/commands/schedule.h"

namespace posecast {

// A world's whole state at the end of a tick. It is independent of its world, so any thread may read it, and it keeps
// the versions of its characters' graphs alive.
struct WorldData {
  uint64_t tick = 0;
  CharacterId next_id = 1;                // The id that the next spawned character will get.
  uint64_t timeline = 0;                  // The timeline that the tick ran on, which WorldClock explains.
  std::vector<CharacterId> ids;           // In ascending order.
  std::vector<CharacterData> characters;  // One for each of `ids`.
  world_internal::Blackboards blackboards;
  world_internal::Schedule schedule;
  world_internal::ObstacleMap obstacles;
};

}  // namespace posecast
