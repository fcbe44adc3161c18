// Chooses the new names and the cuts that `posecast init` gives to clips which their exporters left in an awkward
// state.
#pragma once

#include <span>

#include "posecast/import/rig/animation_files.h"
#include "posecast/rig/rig.h"

namespace posecast::authoring {

// Adds a `from` and a `start` to the clips of `settings` that need them. `rig` must have been built without either, and
// `origins` has an entry for each of its clips.
//
// If only one take of a file moves, it is named after the file, provided that its own name is an exporter's default or
// is used by other files too. A clip whose keys start late on a shared timeline is cut there, so that it does not wait
// when it plays once.
void TidyClips(const Rig& rig, std::span<const ClipOrigin> origins, v1::Rig& settings);

}  // namespace posecast::authoring
