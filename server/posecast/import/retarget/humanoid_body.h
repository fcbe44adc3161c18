// Measures a humanoid for retargeting.
#pragma once

#include "posecast/import/retarget/body.h"

namespace posecast {

// Whether a body's T-pose may depend on its clips.
enum class UseClips : uint8_t {
  kAlways,
  // Only if the model has no neutral pose. Then adding a clip to a model does not change how other clips play on it.
  kIfNeeded,
};

// Measures the humanoid of `model`, which must stand along +Y and face +Z. The ground is at the feet of the neutral
// pose if that stands at height 0, and is otherwise taken from the clips.
Body MeasureHumanoid(const Model& model, const Humanoid& humanoid, UseClips use_clips);

// Finds the heels and the tips of a humanoid's feet in its mesh. A foot whose toes do not bend rolls over its tip.
void FindSoles(const Mesh& mesh, const Model& model, Body& body);

// Returns a humanoid's arm as IK needs it. `side` is kLeft or kRight.
BendingLimb ArmOf(const Body& body, const Humanoid& humanoid, int side);

}  // namespace posecast
