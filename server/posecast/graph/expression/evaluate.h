// Evaluates compiled expressions for one character.
#pragma once

#include <span>

#include "posecast/graph/runtime/context.h"

namespace posecast::graph {

// The state that a transition would leave, which the transition's condition may ask about.
struct SourceState {
  const Node* pose;     // The state's root node.
  OriginRange origins;  // The origins of the nodes in the state.
  double seconds;       // The time since the state was entered.
};

// The context that a Builtin is given besides its arguments.
struct Evaluation {
  const Context& context;
  const SourceState* source;    // Null outside a transition's condition.
  uint32_t argument_cells = 0;  // How many cells of arguments the running builtin was given.
};

// Evaluates an expression of any type, and writes `expression.cells` cells to `result`.
void Evaluate(const Expression& expression, const Context& context, const SourceState* source, double* result);

// Evaluates an expression whose form is kCode, and returns its first cell. This is the slow path of Number.
double Compute(const Expression& expression, const Context& context, const SourceState* source);

// Evaluates an expression whose result is one cell: a number, a bool or an id.
inline double Number(const Expression& expression, const Context& context, const SourceState* source = nullptr) {
  if (expression.form == Expression::Form::kConstant) return expression.constant;
  if (expression.form == Expression::Form::kField) return context[Field<double>{expression.address}];
  return Compute(expression, context, source);
}

// Evaluates a bool.
inline bool Holds(const Expression& expression, const Context& context, const SourceState* source = nullptr) {
  return Number(expression, context, source) != 0;
}

// Evaluates a vector, and clamps each component to kMaxDistance so that it fits a float.
glm::dvec3 Vector(const Expression& expression, const Context& context);

// Captures the current value of each latch() call: evaluates its argument, and stores the result in its field.
inline void CaptureLatches(std::span<const Latch> latches, Context& context, const SourceState* source = nullptr) {
  for (const Latch& latch : latches) Evaluate(latch.expression, context, source, &context[latch.cells]);
}

}  // namespace posecast::graph
