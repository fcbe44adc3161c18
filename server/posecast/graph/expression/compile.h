#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/graph/program.h"

namespace posecast::graph {

// The parameters and values that an expression may name.
class Names {
 public:
  virtual ~Names() = default;

  virtual bool Has(std::string_view name) const = 0;
  // Null after an error.
  virtual const Symbol* Find(std::string_view name, const Source& where) = 0;
};

// Where an expression stands, which decides what it may use.
struct ExpressionSite {
  Program& program;
  Diagnostics& diagnostics;
  Names& names;
  Source source;
  std::string path;  // Starts the names of the fields that it needs.
  Lifetime& lifetime;
  std::vector<Latch>* latches = nullptr;       // Null where latch() has no start to refer to.
  uint32_t origin = StateLayout::kWholeGraph;  // Of the node that it belongs to.
  bool has_source_state = false;
};

// Checks the types, and adds the code to the program. With `wanted`, the result is made that type. The symbol has no
// name, and there is none after an error.
std::optional<Symbol> CompileExpression(std::string_view text, std::optional<ParameterType> wanted,
                                        const ExpressionSite& site);

// A bool in the parts that && joins, so that an explanation can say which of them fails.
struct Condition {
  struct Clause {
    Expression expression;
    std::string text;
    std::vector<uint32_t> readings;
    bool is_finished;  // It is just the source state's `finished`.
  };

  std::vector<Clause> clauses;
  Uses uses;
};

Condition CompileCondition(std::string_view text, const ExpressionSite& site);

// Empty if it has none.
Decision DecisionOfBool(const Expression& expression, const Program& program);

// An expression that always gives these cells.
Expression ConstantExpression(std::span<const double> cells, Program& program);

// An expression that computes another at its first read in a tick, and keeps the result for that tick.
Expression OnceATick(const Expression& expression, Program& program, Lifetime& lifetime);

// Gives the symbol a name, under which explanations show it.
void Christen(Symbol& symbol, const std::string& name, Program& program);

}  // namespace posecast::graph
