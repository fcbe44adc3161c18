#pragma once

#include <span>

#include "posecast/graph/runtime/context.h"

namespace posecast::graph {

// The state that a transition's condition is about.
struct SourceState {
  const Node* pose;
  Origins origins;
  double seconds;  // Since it was entered.
};

// What a builtin may look at.
struct Evaluation {
  const Context& context;
  const SourceState* source;    // Null outside a transition's condition.
  uint32_t argument_cells = 0;  // Of the call that is running.
};

// Writes expression.cells cells.
void Evaluate(const Expression& expression, const Context& context, const SourceState* source, double* result);

// Of an expression that is code.
double Compute(const Expression& expression, const Context& context, const SourceState* source);

inline double Number(const Expression& expression, const Context& context, const SourceState* source = nullptr) {
  if (expression.form == Expression::Form::kConstant) return expression.constant;
  if (expression.form == Expression::Form::kField) return context[Field<double>{expression.place}];
  return Compute(expression, context, source);
}

inline bool Holds(const Expression& expression, const Context& context, const SourceState* source = nullptr) {
  return Number(expression, context, source) != 0;
}

// Each part within kMaxDistance, so that it fits a float.
glm::dvec3 Vector(const Expression& expression, const Context& context);

inline void TakeLatches(std::span<const Latch> latches, Context& context, const SourceState* source = nullptr) {
  for (const Latch& latch : latches) Evaluate(latch.expression, context, source, &context[latch.cells]);
}

}  // namespace posecast::graph
