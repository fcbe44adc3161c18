// Parses the text of an expression into a tree, without resolving names or checking types.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/diagnostics/diagnostics.h"

namespace posecast::graph {

// One node of an expression's syntax tree.
struct Syntax {
  enum class Kind : uint8_t {
    kInt,
    kFloat,
    kId,        // A name in single quotes.
    kName,      // A bare name, such as a parameter's.
    kCall,      // A function that is called by name.
    kOperator,  // An operator, such as "+", "&&", "?" or ".x".
  };

  Kind kind = Kind::kName;
  std::string text;   // An id's content, or the name or operator.
  double number = 0;  // The value of a kInt or kFloat.
  std::vector<Syntax> operands;
  int column = 0;            // The column of `text`, counted from the opening quote of the JSON string.
  int height = 1;            // The height of this subtree, which is 1 for a leaf.
  std::string_view written;  // The text of this node and its operands. It points into the text that was parsed.
};

// Returns the expression's tree, or nothing after reporting an error.
std::optional<Syntax> ParseExpression(std::string_view text, const Source& source, Diagnostics& diagnostics);

// Returns whether `text` is a valid name in an expression: letters of any alphabet, digits and _, with no digit first.
bool IsName(std::string_view text);

}  // namespace posecast::graph
