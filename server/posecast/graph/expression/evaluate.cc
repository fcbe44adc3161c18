#include "posecast/graph/expression/evaluate.h"

#include <array>

#include "posecast/graph/values.h"
#include "posecast/rig/references.h"

namespace posecast::graph {
namespace {

// A loop, because a call to memcpy costs more than the one cell that most results have.
void CopyCells(const double* from, int count, double* to) {
  to[0] = from[0];
  for (int i = 1; i < count; ++i) to[i] = from[i];
}

const double* ValueCells(uint32_t index, const Context& context) {
  const NamedValue& value = context.program().values[index];
  Workspace& workspace = context.workspace();
  const size_t place = context.first_value() + value.first_cell;
  if (workspace.value_stamps[place] != workspace.stamp) {
    Evaluate(value.expression, context, nullptr, &workspace.value_cells[place]);
    workspace.value_stamps[place] = workspace.stamp;
  }
  return &workspace.value_cells[place];
}

}  // namespace

double Compute(const Expression& expression, const Context& context, const SourceState* source) {
  if (expression.questions > 0 && context.workspace().takes_decisions)
    return Decide(&context.program().questions[expression.first_question], context.fields());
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
    return CopyCells(&context[Field<double>{expression.place}], expression.cells, result);
  }

  Evaluation evaluation{context, source};
  std::array<double, kMaxStackCells> stack;
  double* top = stack.data();
  for (const Instruction* next = &context.program().code[expression.place];;) {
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
        return CopyCells(top - expression.cells, expression.cells, result);
    }
    top += at->cells;
  }
}

}  // namespace posecast::graph
