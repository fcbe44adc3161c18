// The compiled form of expressions: code for a stack machine whose stack holds cells, which values.h describes.
#pragma once

#include <cstdint>
#include <vector>

#include "posecast/graph/runtime/state.h"

namespace posecast::graph {

inline constexpr int kMaxStackCells = 256;

struct Evaluation;

// The implementation of a function or operator of the expression language. It reads its arguments starting at `cells`,
// and overwrites them with its result.
using Builtin = void (*)(double* cells, const Evaluation& evaluation);

// One instruction of the stack machine.
struct Instruction {
  enum class Code : uint8_t {
    kConstant,    // Pushes `constant`.
    kLoad,        // Pushes the field at offset `operand`.
    kValue,       // Pushes named value `operand`, which is computed once a tick.
    kCall,        // Calls `builtin` on the top `operand` cells.
    kJump,        // Skips `operand` instructions.
    kJumpUnless,  // Pops a bool, and skips `operand` instructions if it is false.
    kReturn,
  };

  Code code = Code::kReturn;
  uint8_t cells = 0;  // How many cells the instruction pushes.
  uint32_t operand = 0;
  union {
    double constant = 0;
    Builtin builtin;
  };
};

// A compiled expression. Most expressions are a bare number or parameter, and those are read without running any code.
struct Expression {
  enum class Form : uint8_t { kConstant, kField, kCode };

  static Expression Constant(double value) { return {.constant = value}; }

  Form form = Form::kConstant;
  uint8_t cells = 1;        // How many cells the result has.
  uint8_t range_tests = 0;  // The length of its fast form (see decision.h), or 0 if it has none.
  uint32_t address = 0;     // A field's offset, or the index of the first instruction in Program::code.
  union {
    double constant = 0;
    size_t first_test;  // Where the decision starts in Program::range_tests.
  };
};

// A call of latch(x), which reads x once as its node starts: the expression x, and the field that keeps the result.
struct Latch {
  Expression expression;
  Field<double> cells;
};

// Lists the cached values and the stateful calls in a node's expressions, all of which are reset when the node
// restarts.
struct ExpressionState {
  // A call of a function that keeps state between ticks, such as spring(). It must run once on every tick, even if
  // nothing reads its result.
  struct Filter {
    Expression result;
    Field<double> has_started;  // The first cell of the function's memory, which is 0 until it has run.
  };

  std::vector<Filter> filters;
  std::vector<uint32_t> values;  // Indices in Program::values of the node's values, and of its filters' results.
};

}  // namespace posecast::graph
