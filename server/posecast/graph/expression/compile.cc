#include "posecast/graph/expression/compile.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "posecast/base/assert.h"
#include "posecast/diagnostics/names.h"
#include "posecast/graph/expression/functions.h"
#include "posecast/graph/expression/syntax.h"
#include "posecast/graph/limits.h"
#include "posecast/graph/values.h"
#include "posecast/rig/references.h"

namespace posecast::graph {
namespace {

using enum ParameterType;
using Code = Instruction::Code;

// The longest decision, the fast form in decision.h, that an expression keeps. Each use of a value copies its decision,
// so decisions must stay short.
constexpr size_t kMaxRangeTests = 24;

// A compiled part of an expression, whose code pushes one result.
struct Fragment {
  ParameterType type = kBool;
  std::vector<Instruction> code;
  int stack = 0;  // The most cells that the code has on the stack at once.
  int depth = 0;  // As in Symbol.
  Uses uses;
  Decision decision;                       // A faster way to the same result, or empty if there is none.
  std::optional<Field<double>> parameter;  // Set if the fragment only loads this one-cell field.

  // Appends the code of `other`, which runs while `under` cells are already on the stack, and merges in its
  // dependencies.
  void Append(const Fragment& other, int under) {
    code.insert(code.end(), other.code.begin(), other.code.end());
    stack = std::max(stack, under + other.stack);
    depth = std::max(depth, other.depth);
    uses.Add(other.uses);
  }
};

// Returns the instruction that pushes `constant`.
Instruction Push(double constant) { return {.code = Code::kConstant, .cells = 1, .constant = constant}; }

// Returns the fragment for a one-cell constant.
Fragment Literal(ParameterType type, double cell) {
  return {.type = type, .code = {Push(cell)}, .stack = 1, .decision = Answer(cell)};
}

// Returns whether the type `from` converts implicitly to the type `to`.
bool IsConvertible(ParameterType from, ParameterType to) {
  return from == to || (from == kInt && to == kFloat) || (from == kVector && to == kTarget);
}

// Changes the fragment's type. A vector becomes a target in character space.
void Convert(Fragment& fragment, ParameterType to) {
  POSECAST_ASSERT(IsConvertible(fragment.type, to));
  if (fragment.type == kVector && to == kTarget) {
    fragment.code.push_back(Push(static_cast<double>(Target::Space::kCharacter)));
    fragment.code.push_back(Push(0));
    fragment.stack = std::max(fragment.stack, kMaxCells);
  }
  fragment.type = to;
}

// Returns the decision for the operator `name` applied to `operands`, or an empty one if it cannot be a decision.
Decision DecisionOf(std::string_view name, const std::vector<Fragment>& operands) {
  const auto is_constant = [](const Fragment& operand) { return operand.decision.size() == 1; };
  if (operands.size() == 1 && name == "!") return Choose(operands[0].decision, Answer(0), Answer(1));
  if (operands.size() == 1 && name == "-" && is_constant(operands[0])) return Answer(-operands[0].decision[0].lowest);
  for (size_t side = 0; side < 2 && operands.size() == 2; ++side) {
    const std::optional<Field<double>> field = operands[side].parameter;
    const Fragment& other = operands[1 - side];
    // An id's cell holds the bits of a hash, which compare as a number does unless they happen to be a zero or a NaN.
    if (field && is_constant(other) && (other.type != kId || std::isnormal(other.decision[0].lowest)))
      return Compare(*field, name, other.decision[0].lowest, side == 1);
  }
  return {};
}

// Appends `code` and `decision` to `program`, and returns an expression that refers to them. A bare constant or field
// load is stored in the expression instead. `cells` is the size of the result.
Expression Emit(std::span<const Instruction> code, int cells, Program& program, Decision decision = {}) {
  if (decision.size() > kMaxRangeTests) decision.clear();
  const auto width = static_cast<uint8_t>(cells);
  if (code.size() == 1 && code[0].code == Code::kConstant) return Expression::Constant(code[0].constant);
  if (code.size() == 1 && code[0].code == Code::kLoad) return {Expression::Form::kField, width, 0, code[0].operand};
  const Expression expression{.form = Expression::Form::kCode,
                              .cells = width,
                              .range_tests = static_cast<uint8_t>(decision.size()),
                              .address = static_cast<uint32_t>(program.code.size()),
                              .first_test = program.range_tests.size()};
  program.range_tests.insert(program.range_tests.end(), decision.begin(), decision.end());
  program.code.insert(program.code.end(), code.begin(), code.end());
  program.code.push_back({Code::kReturn});
  return expression;
}

// Returns a copy of the expression's decision, which is empty if it has none.
Decision DecisionOf(const Expression& expression, const Program& program) {
  if (expression.form == Expression::Form::kConstant) return Answer(expression.constant);
  if (expression.range_tests == 0) return {};
  const RangeTest* first = &program.range_tests[expression.first_test];
  return {first, first + expression.range_tests};
}

// Formats the types of a list of operands or arguments, such as "(float, bool)".
std::string FormatTypes(const auto& typed) {
  std::vector<std::string_view> names;
  names.reserve(typed.size());
  for (const auto& each : typed) names.push_back(NameOf(each.type));
  return fmt::format("({})", fmt::join(names, ", "));
}

// Checks the types of one expression's syntax tree, and compiles it. A method that returns nothing has reported an
// error.
class ExpressionCompiler {
 public:
  explicit ExpressionCompiler(const ExpressionSite& site) : site_(site) {}

  // Compiles `syntax` and its operands, recursively.
  std::optional<Fragment> Compile(const Syntax& syntax) {
    switch (syntax.kind) {
      case Syntax::Kind::kInt:
        return Literal(kInt, syntax.number);
      case Syntax::Kind::kFloat:
        return Literal(kFloat, syntax.number);
      case Syntax::Kind::kId:
        site_.program.ids.try_emplace(Hash(syntax.text), syntax.text);
        return Literal(kId, IdCell(Hash(syntax.text)));
      case Syntax::Kind::kName:
        return Name(syntax);
      case Syntax::Kind::kCall:
      case Syntax::Kind::kOperator:
        break;
    }
    std::vector<Fragment> operands;
    for (const Syntax& operand : syntax.operands) {
      if (std::optional<Fragment> fragment = Compile(operand)) operands.push_back(*std::move(fragment));
    }
    if (operands.size() < syntax.operands.size()) return std::nullopt;
    if (syntax.text == "?") return Choice(syntax, operands[0], operands[1], operands[2]);
    if (syntax.text == "&&" || syntax.text == "||") return Logic(syntax, operands);
    if (syntax.text == "latch" || syntax.text == "peek") {
      if (operands.size() != 1) return Fail(syntax, fmt::format("{}() takes one argument", syntax.text));
      return syntax.text == "latch" ? Latched(syntax, operands[0]) : Peeked(syntax, operands[0]);
    }
    return Call(syntax, operands);
  }

  // Reports an error at `syntax`, and returns nullopt for the caller to return.
  std::nullopt_t Fail(const Syntax& syntax, std::string_view message) const {
    site_.diagnostics.Error(site_.source.Shifted(syntax.column), message);
    return std::nullopt;
  }

  // Checks the fragment against the limits, and adds it to the program.
  std::optional<Expression> Finish(const Syntax& syntax, const Fragment& fragment) const {
    if (fragment.stack > kMaxStackCells || fragment.depth > kMaxExpressionDepth) {
      return Fail(syntax, fmt::format("this expression is nested too deep; the limit is {}", kMaxExpressionDepth));
    }
    return Emit(fragment.code, CellsOf(fragment.type), site_.program, fragment.decision);
  }

 private:
  // Compiles a bare name: true or false, a property of the source state, a parameter or a value.
  std::optional<Fragment> Name(const Syntax& syntax) {
    const bool is_declared = site_.names.Has(syntax.text);
    if (const std::string word = absl::AsciiStrToLower(syntax.text);
        !is_declared && (word == "true" || word == "false")) {
      return Literal(kBool, word == "true" ? 1 : 0);
    }
    const bool is_state_property = std::ranges::any_of(Functions(), [&](const Function& function) {
      return function.reads == Function::Reads::kSourceState && function.name == syntax.text;
    });
    if (is_state_property && !is_declared) return ReadSourceState(syntax);
    if (is_state_property && site_.has_source_state) {
      return Fail(syntax, fmt::format("{} could be the source state's or the graph's own; rename the graph's",
                                      Quoted(syntax.text)));
    }

    const Symbol* symbol = site_.names.Find(syntax.text, site_.source.Shifted(syntax.column));
    if (symbol == nullptr) return std::nullopt;
    return Read(*symbol);
  }

  // Compiles a property of a transition's source state, and lets explanations show it.
  std::optional<Fragment> ReadSourceState(const Syntax& syntax) {
    std::optional<Fragment> fragment = Call(syntax, {});
    if (!fragment) return std::nullopt;
    fragment->uses.readings.push_back(static_cast<uint32_t>(site_.program.readings.size()));
    site_.program.readings.push_back({syntax.text, fragment->type, Emit(fragment->code, 1, site_.program)});
    return fragment;
  }

  // Returns the code that pushes a parameter or value.
  Fragment Read(const Symbol& symbol) const {
    const Expression& read = symbol.expression;
    Fragment fragment{symbol.type == kTrigger ? kBool : symbol.type, {}, read.cells, symbol.depth, symbol.uses};
    if (read.form == Expression::Form::kConstant) fragment.code = {Push(read.constant)};
    if (read.form == Expression::Form::kField) fragment.code = {{Code::kLoad, read.cells, read.address}};
    fragment.decision = fragment.type == kBool ? DecisionOfBool(read, site_.program) : DecisionOf(read, site_.program);
    if (read.form == Expression::Form::kField && read.cells == 1) fragment.parameter = {read.address};
    // A symbol's code is a few pushes at most, so it is copied in.
    for (size_t at = read.address; read.form == Expression::Form::kCode && site_.program.code[at].code != Code::kReturn;
         ++at) {
      fragment.code.push_back(site_.program.code[at]);
    }
    return fragment;
  }

  // Compiles `condition ? yes : no`.
  std::optional<Fragment> Choice(const Syntax& syntax, const Fragment& condition, Fragment yes, Fragment no) const {
    if (condition.type != kBool)
      return Fail(syntax, "the condition before '?' must be a bool, not " + TypeWithArticle(condition.type));
    const ParameterType type = IsConvertible(yes.type, no.type) ? no.type : yes.type;
    if (!IsConvertible(no.type, type)) {
      return Fail(syntax,
                  fmt::format("'?' chooses between {} and {}", TypeWithArticle(yes.type), TypeWithArticle(no.type)));
    }
    Convert(yes, type);
    Convert(no, type);
    Fragment choice{.type = type, .decision = Choose(condition.decision, yes.decision, no.decision)};
    choice.Append(condition, 0);
    choice.code.push_back({Code::kJumpUnless, 0, static_cast<uint32_t>(yes.code.size() + 1)});
    choice.Append(yes, 0);
    choice.code.push_back({Code::kJump, 0, static_cast<uint32_t>(no.code.size())});
    choice.Append(no, 0);
    return choice;
  }

  // Compiles && and ||. They short-circuit, because the first read of a value caches it for the rest of the tick.
  std::optional<Fragment> Logic(const Syntax& syntax, const std::vector<Fragment>& sides) const {
    if (sides[0].type != kBool || sides[1].type != kBool) {
      return Fail(syntax, fmt::format("'{}' takes (bool, bool), not {}", syntax.text, FormatTypes(sides)));
    }
    return syntax.text == "&&" ? Choice(syntax, sides[0], sides[1], Literal(kBool, 0))
                               : Choice(syntax, sides[0], Literal(kBool, 1), sides[1]);
  }

  // Compiles latch(x), which loads the value that x had when its node started.
  std::optional<Fragment> Latched(const Syntax& syntax, Fragment fragment) {
    if (site_.latches == nullptr)
      return Fail(syntax, "latch() needs a node that starts, so it cannot be used in a graph's 'values'");
    const std::optional<Expression> expression = Finish(syntax, fragment);
    if (!expression) return std::nullopt;
    const Field<double> cells = site_.program.layout.Add<double>(
        NextName("latch"), CellValidator(fragment.type, site_.program.rig->skeleton()), expression->cells);
    site_.latches->push_back({*expression, cells});
    site_.program.layout.EntryOf(cells).reload_key = {site_.origin,
                                                      Digest().AddText(syntax.written).Add(fragment.type).value()};
    fragment.code = {{Code::kLoad, expression->cells, cells.offset}};
    fragment.uses.source_state = fragment.uses.progress = fragment.uses.samples = false;
    fragment.decision.clear();
    fragment.parameter.reset();
    return fragment;
  }

  // Compiles peek(x), which reads a trigger without consuming it.
  std::optional<Fragment> Peeked(const Syntax& syntax, Fragment fragment) const {
    if (fragment.type != kBool) return Fail(syntax, "peek() takes a trigger, not " + TypeWithArticle(fragment.type));
    fragment.uses.triggers.clear();
    return fragment;
  }

  // Resolves an overload: returns the first function named by `syntax` that accepts `operands`, or null after an error.
  const Function* FindFunction(const Syntax& syntax, const std::vector<Fragment>& operands) const {
    std::vector<std::string> forms;
    std::vector<std::string> others = {"latch", "peek"};
    for (const Function& function : Functions()) {
      if (function.name != syntax.text) continue;
      bool fits = function.Takes(operands.size());
      for (size_t i = 0; fits && i < operands.size(); ++i)
        fits = IsConvertible(operands[i].type, function.argument(i).type);
      if (fits) return &function;
      forms.push_back(FormatTypes(function.arguments));
      if (function.repeated > 0) forms.back().insert(forms.back().size() - 1, "...");
    }
    if (!forms.empty()) {
      Fail(syntax, fmt::format("'{}' takes {}, not {}", syntax.text, fmt::join(forms, " or "), FormatTypes(operands)));
    } else if (syntax.kind == Syntax::Kind::kOperator) {
      Fail(syntax, fmt::format("there is no {}; a vector has .x, .y and .z", Quoted(syntax.text)));
    } else {
      for (const Function& function : Functions()) {
        if (IsName(function.name) && std::ranges::find(others, function.name) == others.end())
          others.emplace_back(function.name);
      }
      Fail(syntax, NoSuchName("function", syntax.text, std::move(others)));
    }
    return nullptr;
  }

  // Resolves an argument that must be a keyword or a joint's name, and replaces `operand` with the constant that the
  // builtin takes. An event's name is recorded as a dependency. `written` is the argument's syntax. Returns false after
  // an error.
  bool ResolveArgument(const Syntax& call, const Syntax& written, const Function::Argument& argument,
                       Fragment& operand) const {
    using Named = Function::Argument::Names;
    const bool is_written_out = written.kind == Syntax::Kind::kId;
    uint64_t id = Hash(written.text);
    if (const auto& keywords = argument.keywords; !keywords.empty()) {
      const auto keyword = std::ranges::find(keywords, absl::AsciiStrToLower(written.text));
      if (!is_written_out || keyword == keywords.end()) {
        Fail(written, fmt::format("here {}() takes '{}'", call.text, fmt::join(keywords, "' or '")));
        return false;
      }
      id = Hash(*keyword);
      operand =
          Literal(kId, argument.names == Named::kEvent ? IdCell(id) : static_cast<double>(keyword - keywords.begin()));
    }
    if (argument.names == Named::kEvent && is_written_out) operand.uses.events.push_back(id);
    if (argument.names != Named::kJoint) return true;

    const std::optional<int> joint = FindJoint(*site_.program.rig, is_written_out ? written.text : "",
                                               site_.source.Shifted(written.column), site_.diagnostics);
    operand = Literal(kId, joint.value_or(0));
    return joint.has_value();
  }

  // Compiles a call of a function or operator from the table in functions.h.
  std::optional<Fragment> Call(const Syntax& syntax, std::vector<Fragment> operands) {
    const Function* function = FindFunction(syntax, operands);
    if (function == nullptr) return std::nullopt;
    if (function->reads == Function::Reads::kSourceState && !site_.has_source_state) {
      return Fail(syntax, fmt::format("'{}' can only be used in a transition's 'when'", syntax.text));
    }
    const bool reads_feet = function->reads == Function::Reads::kFeet;
    const bool reads_events = reads_feet || function->reads == Function::Reads::kEvents;
    site_.program.reads_events |= reads_events;
    site_.program.reads_feet |= reads_feet;

    Fragment call{.type = function->result, .stack = CellsOf(function->result)};
    call.decision = DecisionOf(function->name, operands);
    call.uses.samples = reads_events;
    call.uses.source_state = function->reads == Function::Reads::kSourceState;
    call.uses.progress = function->name == "progress" || function->name == "finished";
    int cells = 0;
    const auto pass = [&](const Fragment& argument) {
      call.Append(argument, cells);
      cells += CellsOf(argument.type);
    };
    for (size_t i = 0; i < operands.size(); ++i) {
      if (!ResolveArgument(syntax, syntax.operands[i], function->argument(i), operands[i])) return std::nullopt;
      Convert(operands[i], function->argument(i).type);
      pass(operands[i]);
    }
    Field<double> memory;
    if (function->reads == Function::Reads::kChance) pass(Literal(kId, IdCell(Hash(NextName("random")))));
    if (function->reads == Function::Reads::kMemory) {
      memory = site_.program.layout.Add<double>(NextName(syntax.text), kAnyValue, function->memory);
      site_.program.layout.EntryOf(memory).reload_key = {site_.origin, 0};
      pass(Literal(kInt, memory.offset));
    }
    call.code.push_back({.code = Code::kCall,
                         .cells = static_cast<uint8_t>(CellsOf(call.type)),
                         .operand = static_cast<uint32_t>(cells),
                         .builtin = function->builtin});
    return function->reads == Function::Reads::kMemory ? AsFilter(syntax, call, memory) : call;
  }

  // Registers `call`, a call of a stateful function such as spring(), to run exactly once a tick. Returns the code that
  // reads its cached result. `memory` is the call's state.
  std::optional<Fragment> AsFilter(const Syntax& syntax, const Fragment& call, Field<double> memory) const {
    if (call.uses.source_state) {
      return Fail(syntax,
                  fmt::format("{}() runs whichever state is active, so it cannot read the source state", syntax.text));
    }
    const std::optional<Expression> expression = Finish(syntax, call);
    if (!expression) return std::nullopt;
    const Expression result = CachedPerTick(*expression, site_.program, site_.lifetime);
    site_.lifetime.filters.push_back({result, memory});
    return Read({"", call.type, result, call.uses, call.depth + 1});
  }

  // Returns a name that is unique in the graph, for a field or a call of random().
  std::string NextName(std::string_view what) { return fmt::format("{}.{}{}", site_.path, what, next_name_index_++); }

  const ExpressionSite& site_;
  int next_name_index_ = 0;
};

// Compiles a whole expression, and converts it to the `wanted` type if there is one.
std::optional<Symbol> CompileAs(std::optional<ParameterType> wanted, const Syntax& syntax, ExpressionCompiler& compiler,
                                const ExpressionSite& site) {
  std::optional<Fragment> fragment = compiler.Compile(syntax);
  if (!fragment) return std::nullopt;
  if (wanted && !IsConvertible(fragment->type, *wanted)) {
    site.diagnostics.Error(site.source, fmt::format("{} is {}, but {} is needed here", Quoted(syntax.written),
                                                    TypeWithArticle(fragment->type), TypeWithArticle(*wanted)));
    return std::nullopt;
  }
  Convert(*fragment, wanted.value_or(fragment->type));
  const std::optional<Expression> expression = compiler.Finish(syntax, *fragment);
  if (!expression) return std::nullopt;
  fragment->uses.RemoveDuplicates();
  return Symbol{"", fragment->type, *expression, std::move(fragment->uses), fragment->depth};
}

// Splits a condition at each outermost &&, and compiles each part as a clause.
void AddClauses(const Syntax& syntax, ExpressionCompiler& compiler, const ExpressionSite& site, Condition& condition) {
  if (syntax.kind == Syntax::Kind::kOperator && syntax.text == "&&") {
    for (const Syntax& side : syntax.operands) AddClauses(side, compiler, site, condition);
  } else if (const std::optional<Symbol> clause = CompileAs(kBool, syntax, compiler, site)) {
    const bool is_finished =
        syntax.kind == Syntax::Kind::kName && syntax.text == "finished" && clause->uses.source_state;
    condition.clauses.push_back({clause->expression, std::string(syntax.written), clause->uses.readings, is_finished});
    condition.uses.Add(clause->uses);
  }
}

}  // namespace

std::optional<Symbol> CompileExpression(std::string_view text, std::optional<ParameterType> wanted,
                                        const ExpressionSite& site) {
  const std::optional<Syntax> syntax = ParseExpression(text, site.source, site.diagnostics);
  ExpressionCompiler compiler(site);
  return syntax ? CompileAs(wanted, *syntax, compiler, site) : std::nullopt;
}

Condition CompileCondition(std::string_view text, const ExpressionSite& site) {
  const std::optional<Syntax> syntax = ParseExpression(text, site.source, site.diagnostics);
  ExpressionCompiler compiler(site);
  Condition condition;
  if (syntax) AddClauses(*syntax, compiler, site, condition);
  condition.uses.RemoveDuplicates();
  return condition;
}

void NameSymbol(Symbol& symbol, const std::string& name, Program& program) {
  symbol.name = name;
  symbol.uses.readings.insert(symbol.uses.readings.begin(), static_cast<uint32_t>(program.readings.size()));
  program.readings.push_back({name, symbol.type, symbol.expression});
}

Decision DecisionOfBool(const Expression& expression, const Program& program) {
  return expression.form == Expression::Form::kField ? Compare({expression.address}, "!=", 0)
                                                     : DecisionOf(expression, program);
}

Expression ConstantExpression(std::span<const double> cells, Program& program) {
  std::vector<Instruction> code;
  for (const double cell : cells) code.push_back(Push(cell));
  return Emit(code, static_cast<int>(cells.size()), program);
}

Expression CachedPerTick(const Expression& expression, Program& program, ExpressionState& lifetime) {
  const Instruction read{Code::kValue, expression.cells, static_cast<uint32_t>(program.values.size())};
  lifetime.values.push_back(read.operand);
  program.values.push_back({expression, program.value_cells});
  program.value_cells += expression.cells;
  return Emit({&read, 1}, expression.cells, program, DecisionOf(expression, program));
}

}  // namespace posecast::graph
