// Builds a Rig from a model and its rig file. This is the last stage of an import, and it calls the other readers of
// this folder.
#pragma once

#include <memory>
#include <optional>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/model/model.h"
#include "posecast/rig/rig.h"

namespace posecast {

namespace v1 {
class Rig;
}

// Returns a model with no joints, for a rig whose clips are only names and durations. Returns nothing after errors.
std::optional<Model> ModelWithoutJoints(const v1::Rig& message, const Source& source, Diagnostics& diagnostics);

// Bakes the model's clips, and adds what the rig file declares. For a model without a rig file, `message` is empty.
// Returns null after errors.
std::shared_ptr<const Rig> BuildRig(Model model, const v1::Rig& message, const Source& source,
                                    Diagnostics& diagnostics);

}  // namespace posecast
