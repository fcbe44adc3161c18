// Computes characters' poses on demand, by running their recipes through the pose kernels.
#pragma once

#include <span>
#include <vector>

#include <absl/status/status.h>

#include "posecast/world/threads.h"
#include "posecast/world/world.h"

namespace posecast::world_internal {

class CharacterTable;
class HistoryRecorder;

// Computes the poses of lists of characters, in parallel on the host's threads. It takes recipes from the history, and
// asks the characters' graphs only when the history is out of date. It changes nothing in the world.
class Poser {
 public:
  Poser(const CharacterTable& characters, const HistoryRecorder& recorder, const Threads& threads)
      : characters_(characters), recorder_(recorder), threads_(threads) {}

  // These implement World::Describe, World::Pose and World::PosePast.
  Recipe RecipeOf(CharacterId id, std::vector<Operation>& storage) const;
  void Pose(std::span<const CharacterId> ids, World::PoseVisitor visit) const;
  absl::Status PosePast(std::span<const CharacterAt> list, World::PoseVisitor visit) const;

 private:
  const CharacterTable& characters_;
  const HistoryRecorder& recorder_;
  const Threads& threads_;
};

}  // namespace posecast::world_internal
