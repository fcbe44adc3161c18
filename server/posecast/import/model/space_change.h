// Converts a model from its own axes and units to Posecast's: metres, with +Y up and +Z forwards.
#pragma once

#include "posecast/import/model/model.h"

namespace posecast {

// A change of axes and units, to apply to a whole model.
struct SpaceChange {
  glm::dmat3 axes{1.0};    // A rotation, which may also mirror, from the old axes to the new.
  double scale = 1;        // The factor by which the model's size is multiplied.
  double joint_scale = 1;  // The factor by which the joints' own unit grows, relative to the model's size.
};

// Applies the change to the skeleton, mesh and clips together. If the change mirrors the model, each joint's X axis is
// reversed too, so that no joint ends up mirrored.
void ChangeSpace(const SpaceChange& change, Model& model);

// Turns the model by half a turn about Y. Unlike ChangeSpace, this does not turn the joints' axes with it, so a joint
// whose axes were the model's still has the model's axes.
void TurnRound(Model& model);

}  // namespace posecast
