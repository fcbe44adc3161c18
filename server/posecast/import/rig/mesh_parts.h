// Lists the named parts of a rig's mesh, and reads which of them start out hidden.
#pragma once

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/body/body_skin.h"
#include "posecast/rig/rig.h"

namespace posecast {

namespace v1 {
class Rig;
}

// Fills in `rig.info.parts` from the rig's mesh and the file's `hidden_parts`.
void AddParts(const v1::Rig& message, const Source& source, Rig& rig, Diagnostics& diagnostics);

// Returns the skin of the parts that are not hidden, to which hitboxes and a ragdoll are fitted.
BodySkin VisibleSkinOf(const Rig& rig);

}  // namespace posecast
