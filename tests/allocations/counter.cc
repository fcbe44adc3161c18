#include "allocations/counter.h"

#include <malloc.h>

#include <cstdlib>
#include <new>

namespace posecast::test {
namespace {

thread_local Heap heap;

int64_t BytesOf(void* block) { return static_cast<int64_t>(malloc_usable_size(block) + sizeof(size_t)); }

void* Counted(void* block) {
  if (block == nullptr) throw std::bad_alloc();
  ++heap.allocations;
  heap.bytes += BytesOf(block);
  return block;
}

void Free(void* block) {
  if (block != nullptr) heap.bytes -= BytesOf(block);
  std::free(block);
}

}  // namespace

Heap ThreadHeap() { return heap; }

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
