#pragma once

#include <cstddef>

#include <absl/functional/function_ref.h>

#include "posecast/graph/context.h"

namespace posecast {

// Characters are handed to threads in chunks of a fixed size, so that no result depends on how many threads there are.
inline constexpr size_t kChunkSize = 128;

constexpr size_t ChunksFor(size_t characters) { return (characters + kChunkSize - 1) / kChunkSize; }

// Runs in parallel, and returns when all are done.
void ForEachChunk(size_t chunks, absl::FunctionRef<void(size_t chunk)> work);

// The calling thread's.
graph::Workspace& ThreadWorkspace();

}  // namespace posecast
