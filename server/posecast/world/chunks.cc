#include "posecast/world/chunks.h"

#include <oneapi/tbb/parallel_for.h>

namespace posecast {

void ForEachChunk(size_t chunks, absl::FunctionRef<void(size_t chunk)> work) {
  if (chunks == 1) return work(0);
  tbb::parallel_for(size_t{0}, chunks, work);
}

graph::Workspace& ThreadWorkspace() {
  thread_local graph::Workspace workspace;
  return workspace;
}

}  // namespace posecast
