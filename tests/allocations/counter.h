// Counts heap allocations. A program that links counter.cc has its global `new` and `delete` replaced to do so.
#pragma once

#include <cstdint>

namespace posecast::test {

// Counts the allocations of the thread that constructed it, until it is destroyed. A thread may have only one at a
// time.
struct HeapCounter {
  HeapCounter();
  HeapCounter(const HeapCounter&) = delete;
  HeapCounter& operator=(const HeapCounter&) = delete;
  ~HeapCounter();

  int64_t allocations = 0;
  int64_t bytes = 0;       // Bytes allocated minus bytes freed, including the allocator's overhead.
  int64_t most_bytes = 0;  // The highest that `bytes` has been.
};

}  // namespace posecast::test
