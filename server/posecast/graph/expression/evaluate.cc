#include "posecast/graph/expression/evaluate.h"

#include <array>

#include "posecast/base/assert.h"
#include "posecast/graph/values.h"
#include "posecast/rig/references.h"

namespace posecast::graph {
namespace {

// Copies at least one cell. This is a loop because a call to memcpy costs more than the one cell that most results
// have.
void CopyCells(const double* from, int count, double* to) {
  to[0] = from[0];
  for (int i = 1; i < count; ++i) to[i] = from[i];
}

// Returns the cells of a named value, and computes them first if that has not been done on this tick.
const double* ValueCells(uint32_t index, const Context& context) {
  const NamedValue& value = context.program().values[index];
  Workspace& workspace = context.workspace();
  const size_t cell = context.first_value() + value.first_cell;
  POSECAST_ASSERT(cell + value.expression.cells <= workspace.value_cells.size());
  if (workspace.value_stamps[cell] != workspace.stamp) {
    Evaluate(value.expression, context, nullptr, &workspace.value_cells[cell]);
    workspace.value_stamps[cell] = workspace.stamp;
  }
  return &workspace.value_cells[cell];
}

}  // namespace

double Compute(const Expression& expression, const Context& context, const SourceState* source) {
  POSECAST_ASSERT(expression.form == Expression::Form::kCode);
  if (expression.range_tests > 0 && context.workspace().uses_decisions)
    return Decide(&context.program().range_tests[expression.first_test], context.fields());
  Cells result;
  Evaluate(expression, context, source, result.data());
  return result[0];
}

glm::dvec3 Vector(const Expression& expression, const Context& context) {
  std::array<double, 3> cells{};
  Evaluate(expression, context, nullptr, cells.data());
  for (double& cell : cells) cell = Bounded(cell, -kMaxDistance, kMaxDistance);
  return {cells[0], cells[1], cells[2]};
}

void Evaluate(const Expression& expression, const Context& context, const SourceState* source, double* result) {
  if (expression.form == Expression::Form::kConstant) return CopyCells(&expression.constant, 1, result);
  if (expression.form == Expression::Form::kField) {
    return CopyCells(&context[Field<double>{expression.address}], expression.cells, result);
  }

  Evaluation evaluation{context, source};
  std::array<double, kMaxStackCells> stack;
  double* top = stack.data();
  for (const Instruction* next = &context.program().code[expression.address];;) {
    const Instruction* at = next++;
    switch (at->code) {
      case Instruction::Code::kConstant:
        *top = at->constant;
        break;
      case Instruction::Code::kLoad:
        CopyCells(&context[Field<double>{at->operand}], at->cells, top);
        break;
      case Instruction::Code::kValue:
        CopyCells(ValueCells(at->operand, context), at->cells, top);
        break;
      case Instruction::Code::kCall:
        top -= at->operand;
        evaluation.argument_cells = at->operand;
        at->builtin(top, evaluation);
        break;
      case Instruction::Code::kJumpUnless:
        if (*--top != 0) break;
        [[fallthrough]];
      case Instruction::Code::kJump:
        next += at->operand;
        break;
      case Instruction::Code::kReturn:
        POSECAST_ASSERT(top == stack.data() + expression.cells);
        return CopyCells(top - expression.cells, expression.cells, result);
    }
    top += at->cells;
    POSECAST_ASSERT(top >= stack.data() && top <= stack.data() + stack.size());
  }
}

}  // namespace posecast::graph
