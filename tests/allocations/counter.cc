#include "allocations/counter.h"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace posecast::test {
namespace {

// This thread's counter, or null if it has none.
thread_local HeapCounter* heap = nullptr;

int64_t BytesOf(void* block) { return static_cast<int64_t>(malloc_usable_size(block) + sizeof(size_t)); }

// Counts a block that has just been allocated, and returns it.
void* Counted(void* block) {
  if (block == nullptr) throw std::bad_alloc();
  if (heap == nullptr) return block;
  ++heap->allocations;
  heap->bytes += BytesOf(block);
  heap->most_bytes = std::max(heap->most_bytes, heap->bytes);
  return block;
}

void Free(void* block) {
  if (block != nullptr && heap != nullptr) heap->bytes -= BytesOf(block);
  std::free(block);
}

}  // namespace

HeapCounter::HeapCounter() { heap = this; }
HeapCounter::~HeapCounter() { heap = nullptr; }

}  // namespace posecast::test

using posecast::test::Counted;
using posecast::test::Free;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the standard library's own names are reserved.
void* operator new(size_t size) { return Counted(std::malloc(size)); }
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept { return Counted(std::malloc(size)); }
void* operator new(size_t size, std::align_val_t alignment) {
  return Counted(memalign(static_cast<size_t>(alignment), size));
}
void operator delete(void* block) noexcept { Free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { Free(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { Free(block); }
void operator delete(void* block, size_t /*size*/, std::align_val_t /*alignment*/) noexcept { Free(block); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
