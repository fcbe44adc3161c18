// The text of an expression as a tree, before names and types mean anything.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/diagnostics/diagnostics.h"

namespace posecast::graph {

struct Syntax {
  enum class Kind : uint8_t {
    kInt,
    kFloat,
    kId,
    kName,
    kCall,      // A function that is called by name.
    kOperator,  // Such as "+", "&&", "?" or ".x".
  };

  Kind kind = Kind::kName;
  std::string text;  // An id's content, or the name or operator.
  double number = 0;
  std::vector<Syntax> operands;
  int column = 0;  // Of `text`, counted from the opening quote of the JSON string.
  int height = 1;
  std::string_view written;  // All of it, in the text that was parsed.
};

// Nothing after an error.
std::optional<Syntax> ParseExpression(std::string_view text, const Source& source, Diagnostics& diagnostics);

// Whether an expression could use it: letters of any alphabet, digits and _, with no digit first.
bool IsName(std::string_view text);

}  // namespace posecast::graph
