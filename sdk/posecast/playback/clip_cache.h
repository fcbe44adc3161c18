#pragma once

#include <filesystem>

#include "posecast/wire/frame.h"

namespace posecast {

// A source of clips that asks `source` only for those that it has not kept: in `folder`, or in memory if that is
// empty. A file there that is damaged is fetched again, and a folder that cannot be written is passed over. Several
// processes may share it. One thread at a time may use the result.
ClipSource Cached(ClipSource source, std::filesystem::path folder);

}  // namespace posecast
