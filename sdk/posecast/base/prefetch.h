// Hints that bring memory into cache before a hot loop needs it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace posecast {

inline constexpr size_t kCacheLine = 64;

// How many of a recipe's operations to prefetch. Most recipes have no more.
inline constexpr size_t kUsualOperations = 32;

// Prefetches `kLines` cache lines, from the one that holds `start` plus `offset`. The address need not be valid.
template <size_t kLines>
void PrefetchLines([[maybe_unused]] const void* start, [[maybe_unused]] size_t offset = 0) {
#ifdef __GNUC__
  const uintptr_t address = reinterpret_cast<uintptr_t>(start) + offset;
#pragma GCC unroll 16
  for (size_t line = 0; line < kLines; ++line)
    __builtin_prefetch(
        reinterpret_cast<const void*>(address + line * kCacheLine));  // NOLINT(performance-no-int-to-ptr)
  // Without this, GCC finds that the function has no effect, and drops every call of it.
  asm volatile("");
#endif
}

// Prefetches every cache line that `item` may overlap.
template <typename T>
void Prefetch(const T& item) {
  PrefetchLines<(sizeof(T) + 2 * kCacheLine - alignof(T) - 1) / kCacheLine>(&item);
}

// Prefetches the first `count` items. It works in steps of `kLinesAtOnce`, so it may prefetch a little more.
template <size_t kLinesAtOnce = 2, typename T>
void Prefetch(std::span<const T> items, size_t count) {
  const size_t bytes = std::min(count, items.size()) * sizeof(T) + kCacheLine - alignof(T);
  for (size_t at = 0; at < bytes; at += kLinesAtOnce * kCacheLine) PrefetchLines<kLinesAtOnce>(items.data(), at);
}

}  // namespace posecast
