// JSON as people write it: with comments, trailing commas, and keywords in any letter case. Libraries' parsers do not
// keep the line and column of every value, which the error messages need.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/diagnostics/diagnostics.h"

namespace posecast {

inline constexpr int kMaxJsonDepth = 512;

struct Json {
  enum class Type : uint8_t { kNull, kBool, kNumber, kString, kArray, kObject };

  Type type = Type::kNull;
  std::string text;         // A string's content, a number as written, or "true" or "false".
  std::vector<Json> parts;  // An array's elements or an object's members, in order.
  Source source;

  // Of an object's member.
  std::string key;
  Source key_source;
};

// `text` is UTF-8. Stops at the first error of syntax.
std::optional<Json> ParseJson(std::string_view text, const std::string& file, Diagnostics& diagnostics);

}  // namespace posecast
