#include "posecast/world/threads.h"

#include <oneapi/tbb/parallel_for.h>

namespace posecast {

void AllCores(size_t count, absl::FunctionRef<void(size_t)> work) {
  if (count <= 1) return CallersThread(count, work);
  tbb::parallel_for(size_t{0}, count, work);
}

void CallersThread(size_t count, absl::FunctionRef<void(size_t)> work) {
  for (size_t i = 0; i < count; ++i) work(i);
}

}  // namespace posecast
