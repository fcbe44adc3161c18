// Compiles the text of an expression to bytecode, which is added to the graph's Program.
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
  // Returns the symbol called `name`, or null after reporting an error at `where`.
  virtual const Symbol* Find(std::string_view name, const Source& where) = 0;
};

// The context in which an expression is compiled: where it is written, which names it can use, and where its code and
// state go.
struct ExpressionSite {
  Program& program;
  Diagnostics& diagnostics;
  Names& names;
  Source source;
  std::string path;  // The prefix for the names of any state fields that the expression adds.
  ExpressionState& lifetime;
  std::vector<Latch>* latches = nullptr;       // Collects the latch() calls. Null where latch() is not allowed.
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

// Returns the fast form (see decision.h) of a bool expression, or an empty Decision if it has none.
Decision DecisionOfBool(const Expression& expression, const Program& program);

// Returns an expression that always evaluates to `cells`.
Expression ConstantExpression(std::span<const double> cells, Program& program);

// Returns an expression that computes `expression` at its first read in a tick, and keeps the result for that tick.
Expression CachedPerTick(const Expression& expression, Program& program, ExpressionState& lifetime);

// Names `symbol`, and adds it to Program::readings so that explanations can show its value.
void NameSymbol(Symbol& symbol, const std::string& name, Program& program);

}  // namespace posecast::graph
