// A program that links this can count its `new` and `delete`.
#pragma once

#include <cstdint>

namespace posecast::test {

// Counts the calling thread's, for as long as it lasts. One at a time.
struct HeapCounter {
  HeapCounter();
  HeapCounter(const HeapCounter&) = delete;
  HeapCounter& operator=(const HeapCounter&) = delete;
  ~HeapCounter();

  int64_t allocations = 0;
  int64_t bytes = 0;  // Allocated less freed, with the allocator's own.
  int64_t most_bytes = 0;
};

}  // namespace posecast::test
