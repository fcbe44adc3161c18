// Expressions compile to a program for a stack of cells, which values.h describes.
#pragma once

#include <cstdint>
#include <vector>

#include "posecast/graph/runtime/state.h"

namespace posecast::graph {

inline constexpr int kMaxStackCells = 256;

struct Evaluation;

// Finds its arguments from `cells` on, and leaves its result in their place.
using Builtin = void (*)(double* cells, const Evaluation& evaluation);

struct Instruction {
  enum class Code : uint8_t {
    kConstant,    // Pushes `constant`.
    kLoad,        // Pushes the field at offset `operand`.
    kValue,       // Pushes named value `operand`, which is computed once a tick.
    kCall,        // Calls `builtin` on the top `operand` cells.
    kJump,        // Skips `operand` instructions.
    kJumpUnless,  // Pops a bool, and skips them if it is false.
    kReturn,
  };

  Code code = Code::kReturn;
  uint8_t cells = 0;  // How many it pushes.
  uint32_t operand = 0;
  union {
    double constant = 0;
    Builtin builtin;
  };
};

// Most expressions are a bare number or parameter, and those are read without running any code.
struct Expression {
  enum class Form : uint8_t { kConstant, kField, kCode };

  static Expression Constant(double value) { return {.constant = value}; }

  Form form = Form::kConstant;
  uint8_t cells = 1;
  uint8_t questions = 0;  // Of its decision, if its code has one.
  uint32_t place = 0;     // A field's offset, or the index of the first instruction.
  union {
    double constant = 0;
    size_t first_question;
  };
};

// The x of a latch(x), and the field that keeps it.
struct Latch {
  Expression expression;
  Field<double> cells;
};

// What a node's expressions keep from tick to tick, and lose when it starts afresh.
struct Lifetime {
  // A call of a function that remembers, such as spring(). It must run once on every tick, read or not.
  struct Filter {
    Expression result;
    Field<double> has_started;
  };

  std::vector<Filter> filters;
  std::vector<uint32_t> values;  // The named values that belong to it, with those that hold its filters' results.
};

}  // namespace posecast::graph
