// How characters are divided among threads, and the scratch memory that each thread runs their graphs in.
#pragma once

#include <cstddef>

#include "posecast/graph/runtime/context.h"

namespace posecast {

// Characters are handed to threads in chunks of a fixed size, so that no result depends on how many threads there are.
inline constexpr size_t kChunkSize = 128;

// Returns the number of chunks needed for the given number of `characters`.
constexpr size_t ChunksFor(size_t characters) { return (characters + kChunkSize - 1) / kChunkSize; }

// Returns the calling thread's scratch memory for running graphs.
graph::Workspace& ThreadWorkspace();

}  // namespace posecast
