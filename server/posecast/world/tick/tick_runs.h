// The numbers that tell apart the runs of one tick, which a rollback can make run more than once.
#pragma once

#include <cstdint>

namespace posecast::world_internal {

// The numbers of a tick's current and previous runs. A *run* is one execution of a tick. A world numbers its runs in
// order, and a rollback does not reset the count. An event points into the programs that were in use during its run.
struct TickRuns {
  uint64_t before = 0;  // The previous run of the same tick, if there was one.
  uint64_t now = 0;     // The run that is under way.
};

}  // namespace posecast::world_internal
