// What a world's history keeps of one character on one tick.
#pragma once

#include <memory>
#include <span>

#include "posecast/rig/rig.h"
#include "posecast/wire/command.h"
#include "posecast/world/history/activity.h"
#include "posecast/world/hits/pose_bounds.h"

namespace posecast::world_internal {

// The facts about a character that seldom change. Many ticks share one copy.
struct Identity {
  CharacterId id;
  uint64_t game_id;
  const Rig* rig;
  std::span<const Library* const> libraries;  // The libraries of clips that its recipes name.
  std::shared_ptr<const Follow> follow;       // Null unless it follows another character.
  std::shared_ptr<Activity> activity;         // Its windows and states over time, which all its identities share.
  uint32_t groups;                            // The bits that hit filters test.
  float scale;                                // The character's size, which its recipes already include.
};

// A character's placement on one tick. Root samples and recipes make up most of a world's memory, so keep this struct
// small.
struct RootSample {
  glm::dvec3 position;
  glm::quat rotation;
  uint32_t teleports;       // The character's shown_teleports().
  uint32_t operations_end;  // Where its recipe ends among the operations of its chunk, and the next one's starts.
};

// One character at the end of one tick, with all that it takes to pose it again. It points into the history, and is
// valid until the history changes.
struct HistoryEntry {
  Placement placement() const { return {root->position, glm::normalize(glm::dquat(root->rotation))}; }
  Recipe recipe() const { return {operations, identity->libraries}; }
  PoseBounds bounds() const { return PoseBounds::Of(recipe(), *identity->rig); }

  const Identity* identity;
  const RootSample* root;
  std::span<const Operation> operations;
  size_t index;  // The character's index among those of its tick.
};

}  // namespace posecast::world_internal
