// How a world spreads its work over threads, and the two ready-made ways of doing so.
#pragma once

#include <cstddef>
#include <functional>

#include <absl/functional/function_ref.h>

namespace posecast {

// A parallel loop. It calls `work` with each number below `count`, in any order and on any threads, and returns when
// all the calls are done. A game can give a world its own job system in this form.
using Threads = std::function<void(size_t count, absl::FunctionRef<void(size_t)> work)>;

// Runs the loop on oneTBB's pool of threads.
void AllCores(size_t count, absl::FunctionRef<void(size_t)> work);
// Runs the loop in order, on the calling thread.
void CallersThread(size_t count, absl::FunctionRef<void(size_t)> work);

}  // namespace posecast
