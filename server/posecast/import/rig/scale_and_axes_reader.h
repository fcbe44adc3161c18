// Reads a rig file's `scale`, `up`, `forward` and `handedness`, and warns when the model seems to need others.
#pragma once

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/model/space_change.h"
#include "posecast/rig/rig.h"

namespace posecast {

namespace v1 {
class Rig;
}

// Returns the change of space that the rig file asks for. After errors, it returns one that changes nothing.
SpaceChange ReadScaleAndAxes(const v1::Rig& message, const Source& source, Diagnostics& diagnostics);

// Warns if the finished rig is not life-sized, upright and facing +Z, unless its file shows that this is meant.
void AdviseOnScaleAndAxes(const Rig& rig, const v1::Rig& message, const Source& source, Diagnostics& diagnostics);

}  // namespace posecast
