#pragma once

#include <cstddef>

#include <absl/functional/function_ref.h>

#include "posecast/graph/runtime/context.h"

namespace posecast {

// Characters are handed to threads in chunks of a fixed size, so that no result depends on how many threads there are.
inline constexpr size_t kChunkSize = 128;

constexpr size_t ChunksFor(size_t characters) { return (characters + kChunkSize - 1) / kChunkSize; }

// The calling thread's.
graph::Workspace& ThreadWorkspace();

}  // namespace posecast
