#include "allocations/counter.h"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace posecast::test {
namespace {

thread_local HeapCounter* heap = nullptr;

int64_t BytesOf(void* block) { return static_cast<int64_t>(malloc_usable_size(block) + sizeof(size_t)); }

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

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's are reserved names.
void* operator new(size_t size) { return Counted(std::malloc(size)); }
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept { return Counted(std::malloc(size)); }
void* operator new(size_t size, std::align_val_t step) { return Counted(memalign(static_cast<size_t>(step), size)); }
void operator delete(void* block) noexcept { Free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { Free(block); }
void operator delete(void* block, std::align_val_t /*step*/) noexcept { Free(block); }
void operator delete(void* block, size_t /*size*/, std::align_val_t /*step*/) noexcept { Free(block); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
