// Computes the pose of one character at a time, for the few whose pose moves something: ragdolls and parents.
#pragma once

#include <vector>

#include "posecast/base/per_thread.h"
#include "posecast/pose/batch.h"
#include "posecast/world/characters/character_data.h"

namespace posecast::world_internal {

// Runs one recipe, and returns a batch that holds just its pose. The batch is valid until the thread's next call.
inline const PoseBatch& ComputeSinglePose(const Skeleton& skeleton, const Recipe& recipe) {
  static const PerThread<PoseBatch> batch_scratch;
  PoseBatch& batch = batch_scratch.Get();
  batch.Run(skeleton, {&recipe, 1});
  return batch;
}

// Computes the character's current pose, and returns a batch as the overload above does.
inline const PoseBatch& ComputeSinglePose(const CharacterData& character) {
  static const PerThread<std::vector<Operation>> operations_scratch;
  std::vector<Operation>& operations = operations_scratch.Get();
  operations.clear();
  character.WriteRecipe(operations);
  return ComputeSinglePose(character.rig().skeleton(), {operations, character.instance.libraries()});
}

}  // namespace posecast::world_internal
