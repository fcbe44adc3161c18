#include "posecast/graph/expression/syntax.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/charconv.h>
#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/graph/limits.h"

namespace posecast::graph {
namespace {

struct BinaryOperator {
  std::string_view text;
  int precedence;
};

// The binary operators. "<=" must precede "<", and so on, because the first match wins. A higher precedence binds more
// tightly.
constexpr std::array<BinaryOperator, 12> kBinaryOperators = {{{"||", 1},
                                                              {"&&", 2},
                                                              {"==", 3},
                                                              {"!=", 3},
                                                              {"<=", 4},
                                                              {">=", 4},
                                                              {"<", 4},
                                                              {">", 4},
                                                              {"+", 5},
                                                              {"-", 5},
                                                              {"*", 6},
                                                              {"/", 6}}};

bool IsNameCharacter(char c) { return absl::ascii_isalnum(c) || c == '_' || (c & 0x80) != 0; }

// Parses by recursive descent, with one method for each rule of the grammar. After an error it reads as if the text had
// ended, so that every rule unwinds by itself.
class ExpressionParser {
 public:
  ExpressionParser(std::string_view text, const Source& source, Diagnostics& diagnostics)
      : rest_(text), source_(source), diagnostics_(diagnostics) {}

  std::optional<Syntax> Parse() {
    if (rest_.size() > kMaxExpressionLength) {
      Fail(fmt::format("this expression is longer than the limit of {} characters", kMaxExpressionLength));
    }
    Take(0);
    Syntax syntax = Conditional();
    if (rest_.starts_with('=')) Fail("'=' is not an operator; compare with '=='");
    if (!rest_.empty()) Expected("an operator");
    if (failed_) return std::nullopt;
    return syntax;
  }

 private:
  // Reports `message` at the current column, unless an error was already reported, and discards the rest of the text.
  void Fail(std::string_view message) {
    if (!std::exchange(failed_, true)) diagnostics_.Error(source_.Shifted(column_), message);
    rest_ = {};
  }

  void FailAsTooDeep() {
    Fail(fmt::format("this expression is nested more than {} deep; move a part into 'values'", kMaxExpressionDepth));
  }

  // Fails with a message that `what` was expected, and says what was found instead.
  void Expected(std::string_view what) {
    Fail(fmt::format("expected {}, but {}", what,
                     rest_.empty() ? "the expression ends" : "found " + Quoted(rest_.substr(0, 20))));
  }

  // Consumes and returns the next `bytes` bytes as a token, and skips the spaces after it.
  std::string Take(size_t bytes) {
    std::string token(rest_.substr(0, bytes));
    const std::string_view taken = rest_.substr(0, rest_.find_first_not_of(" \t\r\n", token.size()));
    column_ += static_cast<int>(std::ranges::count_if(taken, [](char c) { return (c & 0xc0) != 0x80; }));
    rest_.remove_prefix(taken.size());
    return token;
  }

  // Consumes the token if it comes next, and returns whether it did.
  bool Accept(std::string_view token) { return rest_.starts_with(token) && !Take(token.size()).empty(); }

  // Consumes `token`, or fails if something else comes next.
  void Require(std::string_view token) {
    if (!Accept(token)) Expected(Quoted(token));
  }

  // Consumes the next `bytes` bytes, and returns them as a syntax node of `kind`.
  Syntax TakeAs(Syntax::Kind kind, size_t bytes) {
    Syntax syntax{.kind = kind, .column = column_, .written = rest_.substr(0, bytes)};
    syntax.text = Take(bytes);
    return syntax;
  }

  // Returns the length in bytes of the name that comes next, or 0 if there is none.
  size_t NameLength() const { return std::ranges::find_if_not(rest_, IsNameCharacter) - rest_.begin(); }

  // Widens `syntax.written` to include another part of the text.
  void ExtendWritten(Syntax& syntax, std::string_view part) const {
    if (failed_) return;
    syntax.written = {std::min(syntax.written.data(), part.data()),
                      std::max(syntax.written.data() + syntax.written.size(), part.data() + part.size())};
  }

  // Consumes ")" or fails, and returns `syntax` with its `written` text extended over the parenthesis.
  Syntax RequireClosingParenthesis(Syntax syntax) {
    ExtendWritten(syntax, rest_.substr(0, 1));
    Require(")");
    return syntax;
  }

  // Adds `operand` to `parent`, and fails if the tree becomes too deep.
  void Append(Syntax& parent, Syntax operand) {
    parent.height = std::max(parent.height, operand.height + 1);
    ExtendWritten(parent, operand.written);
    parent.operands.push_back(std::move(operand));
    if (parent.height > kMaxExpressionDepth) FailAsTooDeep();
  }

  // Parses a rule one level deeper, within the limit on nesting.
  template <typename Rule>
  Syntax Nested(Rule rule) {
    if (++depth_ > kMaxExpressionDepth) FailAsTooDeep();
    Syntax syntax = (this->*rule)();
    --depth_;
    return syntax;
  }

  // Parses a whole expression, which may be `condition ? a : b`.
  Syntax Conditional() {
    Syntax condition = Binary(1);
    if (!rest_.starts_with('?')) return condition;
    Syntax choice = TakeAs(Syntax::Kind::kOperator, 1);
    Append(choice, std::move(condition));
    Append(choice, Nested(&ExpressionParser::Conditional));
    Require(":");
    Append(choice, Nested(&ExpressionParser::Conditional));
    return choice;
  }

  // Parses operands joined by left-associative binary operators of at least `lowest_precedence`.
  Syntax Binary(int lowest_precedence) {
    Syntax left = Unary();
    const std::span operators(kBinaryOperators);
    while (true) {
      const auto next = std::ranges::find_if(
          operators, [&](const BinaryOperator& candidate) { return rest_.starts_with(candidate.text); });
      if (next == operators.end() || next->precedence < lowest_precedence) return left;
      Syntax operation = TakeAs(Syntax::Kind::kOperator, next->text.size());
      Append(operation, std::move(left));
      Append(operation, Binary(next->precedence + 1));
      left = std::move(operation);
    }
  }

  // Parses an operand with any prefix operators (!, - and +) and member accesses, such as ".x".
  Syntax Unary() {
    if (rest_.starts_with('!') || rest_.starts_with('-') || rest_.starts_with('+')) {
      Syntax operation = TakeAs(Syntax::Kind::kOperator, 1);
      Append(operation, Nested(&ExpressionParser::Unary));
      return operation;
    }
    Syntax operand = Primary();
    while (rest_.starts_with('.')) {
      Syntax member = TakeAs(Syntax::Kind::kOperator, 1);
      ExtendWritten(member, rest_.substr(0, NameLength()));
      member.text += Take(NameLength());
      Append(member, std::move(operand));
      operand = std::move(member);
    }
    return operand;
  }

  // Parses a literal, a name, a call, or an expression in parentheses.
  Syntax Primary() {
    if (const std::string_view open = rest_.substr(0, 1); Accept("(")) {
      Syntax inner = Nested(&ExpressionParser::Conditional);
      ExtendWritten(inner, open);
      return RequireClosingParenthesis(std::move(inner));
    }
    if (rest_.starts_with('\'')) return Id();
    if (!rest_.empty() && (absl::ascii_isdigit(rest_[0]) || rest_[0] == '.')) return Numeral();
    if (NameLength() == 0) Expected(rest_.starts_with('"') ? "an id in single quotes" : "a value");

    Syntax name = TakeAs(Syntax::Kind::kName, NameLength());
    if (!Accept("(")) return name;
    name.kind = Syntax::Kind::kCall;
    if (rest_.starts_with(')')) return RequireClosingParenthesis(std::move(name));
    do {
      Append(name, Nested(&ExpressionParser::Conditional));
    } while (Accept(","));
    return RequireClosingParenthesis(std::move(name));
  }

  // Parses an id, which is a name in single quotes.
  Syntax Id() {
    const size_t close = rest_.find('\'', 1);
    if (close == std::string_view::npos) {
      Fail("this id has no closing quote");
      return {};
    }
    Syntax id = TakeAs(Syntax::Kind::kId, close + 1);
    id.text = id.text.substr(1, close - 1);
    return id;
  }

  // Parses a number. It is an int if it has only digits, and otherwise a float.
  Syntax Numeral() {
    double number = 0;
    const absl::from_chars_result read = absl::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (read.ec != std::errc() || !std::isfinite(number)) {
      Expected("a finite number");
      return {};
    }
    Syntax numeral = TakeAs(Syntax::Kind::kFloat, read.ptr - rest_.data());
    numeral.number = number;
    if (std::ranges::all_of(numeral.text, absl::ascii_isdigit)) numeral.kind = Syntax::Kind::kInt;
    return numeral;
  }

  std::string_view rest_;  // The text that has not been parsed yet.
  const Source& source_;
  Diagnostics& diagnostics_;
  int column_ = 1;
  int depth_ = 0;  // How many calls of Nested are in progress.
  bool failed_ = false;
};

}  // namespace

std::optional<Syntax> ParseExpression(std::string_view text, const Source& source, Diagnostics& diagnostics) {
  return ExpressionParser(text, source, diagnostics).Parse();
}

bool IsName(std::string_view text) {
  return !text.empty() && !absl::ascii_isdigit(text[0]) && std::ranges::all_of(text, IsNameCharacter);
}

}  // namespace posecast::graph
