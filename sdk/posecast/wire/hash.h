#pragma once

#include <cstdint>
#include <string_view>

namespace posecast {

// 64-bit FNV-1a, the same in every process and on every machine. The empty text is 0, so that zeroed state holds the
// empty id.
constexpr uint64_t Hash(std::string_view text) {
  if (text.empty()) return 0;
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

}  // namespace posecast
