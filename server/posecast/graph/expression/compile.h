// Compiles the text of an expression into a program.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/graph/program.h"

namespace posecast::graph {

// Looks up the parameters and values that an expression may name.
class Names {
 public:
  virtual ~Names() = default;

  virtual bool Has(std::string_view name) const = 0;
  // Returns the symbol of that name, or null after reporting an error at `where`.
  virtual const Symbol* Find(std::string_view name, const Source& where) = 0;
};

// Where an expression stands, which decides what it may use.
struct ExpressionSite {
  Program& program;
  Diagnostics& diagnostics;
  Names& names;
  Source source;
  std::string path;  // The start of the names of the fields that the expression needs.
  ValueLifetime& lifetime;
  std::vector<Latch>* latches = nullptr;       // Null where there is no node whose start latch() could refer to.
  uint32_t origin = StateLayout::kWholeGraph;  // The origin of the node that the expression belongs to.
  bool has_source_state = false;               // Whether this is a transition's condition.
};

// Checks the expression's types, and adds its code to the program. If `wanted` is set, the result is converted to that
// type. Returns a symbol without a name, or nothing after an error.
std::optional<Symbol> CompileExpression(std::string_view text, std::optional<ParameterType> wanted,
                                        const ExpressionSite& site);

// A transition's condition, split into the clauses that && joins, so that an explanation can say which of them fails.
struct Condition {
  struct Clause {
    Expression expression;
    std::string text;                // The clause as it was written.
    std::vector<uint32_t> readings;  // Indices in Program::readings of what the clause reads.
    bool is_finished;                // Whether the clause is just the source state's `finished`.
  };

  std::vector<Clause> clauses;
  Uses uses;
};

// Compiles a condition. A clause with an error is reported and left out.
Condition CompileCondition(std::string_view text, const ExpressionSite& site);

// Returns the decision of an expression whose type is bool, or an empty one if it has none.
Decision DecisionOfBool(const Expression& expression, const Program& program);

// Returns an expression that always gives these cells.
Expression ConstantExpression(std::span<const double> cells, Program& program);

// Returns an expression that computes `expression` at its first read in a tick, and keeps the result for that tick.
Expression CachedPerTick(const Expression& expression, Program& program, ValueLifetime& lifetime);

// Gives the symbol a name, under which explanations show it.
void NameSymbol(Symbol& symbol, const std::string& name, Program& program);

}  // namespace posecast::graph
