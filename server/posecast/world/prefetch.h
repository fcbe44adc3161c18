#pragma once

#include <algorithm>
#include <span>

namespace posecast {

// Enough of most recipes, and of most characters' state blocks.
inline constexpr size_t kUsualOperations = 32;
inline constexpr size_t kUsualBlockBytes = 512;

// Asks for the first `count` of them to be brought into cache.
template <typename T>
void Prefetch([[maybe_unused]] std::span<const T> items, [[maybe_unused]] size_t count) {
#ifdef __GNUC__
  constexpr size_t kCacheLine = 64;
  const std::span<const std::byte> bytes = std::as_bytes(items.first(std::min(count, items.size())));
  for (size_t at = 0; at < bytes.size(); at += kCacheLine) __builtin_prefetch(&bytes[at]);
  if (!bytes.empty()) __builtin_prefetch(&bytes.back());
  // Without this, GCC finds that the function has no effect, and drops every call of it.
  asm volatile("");
#endif
}

template <typename T>
void Prefetch(const T& item) {
  Prefetch(std::span(&item, 1), 1);
}

}  // namespace posecast
