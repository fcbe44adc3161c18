// The new names and the cuts that `init` gives to clips which their exporters left in an awkward state.
#pragma once

#include <span>

#include "posecast/import/formats/model_files.h"
#include "posecast/rig/rig.h"

namespace posecast::authoring {

// Adds a `from` and a `start` to the clips of `settings` that need them. `rig` must have been built without any, and
// `origins` has one for each of its clips.
//
// The only take of a file that moves is named after the file, if the take's own name says nothing or other files have
// it too. A clip whose keys start late on a shared timeline is cut there, so that it does not wait when it plays once.
void TidyClips(const Rig& rig, std::span<const ClipOrigin> origins, v1::Rig& settings);

}  // namespace posecast::authoring
