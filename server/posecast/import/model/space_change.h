// Converts a model from its own axes and units to Posecast's: metres, with +Y up and +Z forwards.
#pragma once

#include "posecast/import/model/model.h"

namespace posecast {

// A change of axes and units, to apply to a whole model.
struct SpaceChange {
  glm::dmat3 axes{1.0};  // A rotation, which may also mirror, from the old axes to the new.
  double scale = 1;      // The factor by which the model's size is multiplied.
  // Changes the unit of the joints' local spaces, but not the model's size: the root joints' scales are multiplied by
  // this factor, and the other joints' translations are divided by it.
  double joint_scale = 1;
};

// Applies the change to the skeleton, mesh and clips together. If the change mirrors the model, each joint's X axis is
// reversed too, so that no joint ends up mirrored.
void ChangeSpace(const SpaceChange& change, Model& model);

// Rotates the model by 180 degrees about Y. ChangeSpace would put that rotation into the root joints. This converts
// every joint's transform instead, so a joint that had no rotation still has none.
void TurnRound(Model& model);

}  // namespace posecast
