// Plays a log to viewers, and lets them pause it, step it and move about in it.
#pragma once

#include "posecast/cli/commands.h"
#include "posecast/cli/stop_signals.h"
#include "posecast/world/replay.h"

namespace posecast::cli {

// Serves the replay as the world "replay", until Ctrl-C. Unless it starts paused, it plays once someone watches, so
// that no tick goes unseen. It stays on the last tick.
absl::Status ServeReplay(Replay& replay, std::shared_ptr<const graph::Catalog> catalog, const ReplayOptions& options,
                         const StopSignals& stop);

}  // namespace posecast::cli
