// Several messages in one file, each after a byte for its kind and four for its length.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace posecast::test {

struct Part {
  uint8_t kind = 0;
  std::string bytes;
};

inline std::string JoinParts(std::span<const Part> parts) {
  std::string file;
  for (const auto& [kind, bytes] : parts) {
    const auto length = static_cast<uint32_t>(bytes.size());
    file.append(1, static_cast<char>(kind))
        .append(reinterpret_cast<const char*>(&length), sizeof(length))
        .append(bytes);
  }
  return file;
}

// The last takes what is left, if that is less than it says.
inline std::vector<Part> SplitParts(std::string_view file) {
  std::vector<Part> parts;
  for (uint32_t length = 0; file.size() > sizeof(length);) {
    std::memcpy(&length, &file[1], sizeof(length));
    parts.push_back({static_cast<uint8_t>(file[0]), std::string(file.substr(1 + sizeof(length), length))});
    file.remove_prefix(1 + sizeof(length) + parts.back().bytes.size());
  }
  return parts;
}

}  // namespace posecast::test
