// A program that links this has its `new` and `delete` counted.
#pragma once

#include <cstdint>

namespace posecast::test {

struct Heap {
  int64_t allocations = 0;  // So far.
  int64_t bytes = 0;        // Allocated less freed, with the allocator's own.
};

// The calling thread's.
Heap ThreadHeap();

}  // namespace posecast::test
