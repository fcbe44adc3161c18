// Renames and trims badly exported clips, for `posecast init`. A *take* is an animation as its source file has it.
#pragma once

#include <span>

#include "posecast/import/rig/animation_files.h"
#include "posecast/rig/rig.h"

namespace posecast::authoring {

// Renames clips and trims their starts, by setting `from` and `start` on the clips of `settings`. `rig` must have been
// built without either field, and `origins` has an entry for each of its clips.
//
// If only one take of a file has any motion, it is named after the file, provided that its own name is an exporter's
// default or is used by other files too. A clip whose keys start late on a shared timeline is trimmed to its first key,
// so that it starts without a pause when it plays once.
void TidyClips(const Rig& rig, std::span<const ClipOrigin> origins, v1::Rig& settings);

}  // namespace posecast::authoring
