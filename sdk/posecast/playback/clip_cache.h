// A cache for the clips that a stream of recipes downloads.
#pragma once

#include <filesystem>

#include "posecast/wire/frame.h"

namespace posecast {

// Returns a source of clips that asks `source` only for the clips that it has not kept. It keeps them in `folder`, or
// in memory if that is empty. A damaged file is fetched again, and a folder that cannot be written is ignored. Several
// processes may share the folder. One thread at a time may use the result.
ClipSource Cached(ClipSource source, std::filesystem::path folder);

}  // namespace posecast
