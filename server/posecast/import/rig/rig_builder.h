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

// What stands in for the model of a rig whose clips are only names and durations. Nothing after errors.
std::optional<Model> ModelWithoutJoints(const v1::Rig& message, const Source& source, Diagnostics& diagnostics);

// Joins a model with what its rig file adds, which for a bare model is an empty message. Null after errors.
std::shared_ptr<const Rig> BuildRig(Model model, const v1::Rig& message, const Source& source,
                                    Diagnostics& diagnostics);

}  // namespace posecast
