#pragma once

#include <memory>
#include <span>

#include "posecast/rig/rig.h"
#include "posecast/wire/command.h"
#include "posecast/world/pose_bounds.h"

namespace posecast {

// What seldom changes of a character, and so is shared by many ticks.
struct Identity {
  CharacterId id;
  uint64_t game_id;
  const Rig* rig;
  std::span<const Library* const> libraries;
  std::shared_ptr<const Follow> follow;
  uint32_t groups;
};

// What a tick keeps of a character besides its recipe. Most of a world's memory is these two.
struct Footprint {
  glm::dvec3 position;
  glm::quat rotation;
  uint32_t teleports;
  uint32_t operations_end;  // Among those of its chunk.
};

// One character at the end of one tick: enough to pose it again. It points into the history.
struct Trace {
  Placement placement() const { return {footprint->position, glm::normalize(glm::dquat(footprint->rotation))}; }
  Recipe recipe() const { return {operations, who->libraries}; }
  PoseBounds bounds() const { return PoseBounds::Of(recipe(), *who->rig); }

  const Identity* who;
  const Footprint* footprint;
  std::span<const Operation> operations;
  size_t place;  // Among its tick's.
};

}  // namespace posecast
