// A cache for the clips that a stream of recipes downloads.
#pragma once

#include <filesystem>

#include "posecast/wire/frame.h"

namespace posecast {

// Wraps `source` in a cache, so that it is asked only for clips that are not cached yet. Clips are stored in `folder`,
// or in memory if `folder` is empty. A damaged file is fetched again, and a folder that cannot be written is ignored.
// Several processes may share the folder. One thread at a time may use the result.
ClipSource Cached(ClipSource source, std::filesystem::path folder);

}  // namespace posecast
