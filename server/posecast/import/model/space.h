// Taking a model from its own axes and units to Posecast's.
#pragma once

#include "posecast/import/model/model.h"

namespace posecast {

struct SpaceChange {
  glm::dmat3 axes{1.0};  // Turns or mirrors the model.
  double scale = 1;
  double joint_scale = 1;  // What joints' own units grow by, against the model's.
};

// Of skeleton, mesh and clips together. A mirrored model's joints have their X axes reversed, so none of them is
// mirrored.
void ChangeSpace(const SpaceChange& change, Model& model);

// Turns the model by half a turn about Y. Unlike ChangeSpace it leaves the joints' axes behind, so a joint whose axes
// were the model's still has the model's axes.
void TurnRound(Model& model);

}  // namespace posecast
