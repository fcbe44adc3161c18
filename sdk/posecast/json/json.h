// Parses JSON as people write it: with comments, trailing commas, and keywords in any letter case. Libraries' parsers
// do not keep the line and column of every value, which the error messages need.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/diagnostics/diagnostics.h"

namespace posecast {

inline constexpr int kMaxJsonDepth = 512;  // How deeply arrays and objects may be nested.

// A parsed JSON value, with where it was written.
struct Json {
  enum class Type : uint8_t { kNull, kBool, kNumber, kString, kArray, kObject };

  // Returns the value as a finite number, whether or not it was written in quotes.
  std::optional<double> ToNumber() const;
  // Returns a short description of the value for an error message, such as "a list" or "'fast'".
  std::string Describe() const;

  Type type = Type::kNull;
  std::string text;         // A string's content, a number as written, or "true" or "false".
  std::vector<Json> parts;  // An array's elements or an object's members, in order.
  Source source;

  // If the value is a member of an object, these are its key and where that was written.
  std::string key;
  Source key_source;
};

// Parses UTF-8 `text`, and reports errors under the name `file`. Returns nothing after a syntax error. A duplicate key
// is reported too, but is skipped, and parsing continues.
std::optional<Json> ParseJson(std::string_view text, const std::string& file, Diagnostics& diagnostics);

}  // namespace posecast
