// A simple container of several messages in one file, for the stored streams and the fuzzers' inputs. Each message
// comes after one byte for its kind and four for its length.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace posecast::test {

// One message of such a file. What its kind means is up to the file's user.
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

// Splits a file into its messages. Any bytes will do: a length that is too great takes the rest of the file.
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
