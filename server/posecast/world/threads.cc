#include "posecast/world/threads.h"

#ifndef POSECAST_WITHOUT_TBB
#include <oneapi/tbb/parallel_for.h>
#endif

namespace posecast {

// The self-contained world library has no oneTBB, so there this runs on the calling thread too.
void AllCores(size_t count, absl::FunctionRef<void(size_t)> work) {
#ifndef POSECAST_WITHOUT_TBB
  if (count > 1) return tbb::parallel_for(size_t{0}, count, work);
#endif
  CallersThread(count, work);
}

void CallersThread(size_t count, absl::FunctionRef<void(size_t)> work) {
  for (size_t i = 0; i < count; ++i) work(i);
}

}  // namespace posecast
