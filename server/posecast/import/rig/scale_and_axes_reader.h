// Reads a rig file's `scale`, `up`, `forward` and `handedness`, and warns when the model seems to need others.
#pragma once

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/model/space_change.h"
#include "posecast/rig/rig.h"

namespace posecast {

namespace v1 {
class Rig;
}

// Returns the conversion from the model's units and axes to Posecast's. After errors, it returns the identity.
SpaceChange ReadScaleAndAxes(const v1::Rig& message, const Source& source, Diagnostics& diagnostics);

// Warns if the finished rig is not life-sized, upright and facing +Z, unless its file shows that this is intended.
void AdviseOnScaleAndAxes(const Rig& rig, const v1::Rig& message, const Source& source, Diagnostics& diagnostics);

}  // namespace posecast
