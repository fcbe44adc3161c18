#pragma once

#include <functional>

#include <absl/functional/function_ref.h>

namespace posecast {

// Calls `work` with each number below `count`, in any order and on any threads, and returns when all are done. A game
// can give a world its own job system as one of these.
using Threads = std::function<void(size_t count, absl::FunctionRef<void(size_t)> work)>;

// oneTBB's pool.
void AllCores(size_t count, absl::FunctionRef<void(size_t)> work);
void CallersThread(size_t count, absl::FunctionRef<void(size_t)> work);

}  // namespace posecast
