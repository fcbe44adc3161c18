// The expression language's arithmetic, comparisons and other functions of plain numbers.
#include <algorithm>
#include <cmath>

#include "posecast/graph/expression/builtin.h"
#include "posecast/graph/runtime/easing.h"

namespace posecast::graph {
namespace {

using enum ParameterType;

// Returns a / b, or 0 if `b` is 0.
double Divide(double a, double b) { return b == 0 ? 0 : a / b; }
double Lerp(double a, double b, double t) { return a + (b - a) * t; }
double Clamp(double x, double lowest, double highest) { return std::min(std::max(x, lowest), highest); }
// The inverse of Lerp: returns the fraction of the way that `x` is from `from` to `to`, clamped to [0, 1].
double InverseLerp(double x, double from, double to) { return Clamp(Divide(x - from, to - from), 0, 1); }

// Implements the form of curve() that interpolates linearly between points. The cells hold the input x, and then the x
// and y of each point.
void Polyline(double* cells, const Evaluation& evaluation) {
  const double x = cells[0];
  const double* point = cells + 1;
  const double* last = cells + evaluation.argument_cells - 2;
  while (point != last && x >= point[2]) point += 2;
  cells[0] = point == last ? point[1] : Lerp(point[1], point[3], InverseLerp(x, point[0], point[2]));
}

// Implements random() and random(a, b). The last cell identifies the call.
void Random(double* cells, const Evaluation& evaluation) {
  const double chance = evaluation.context.Chance(IdIn(cells[evaluation.argument_cells - 1]));
  cells[0] = evaluation.argument_cells == 1 ? chance : Lerp(cells[0], cells[1], chance);
}

// Registers the arithmetic operators, and functions such as min(), clamp(), sqrt() and round().
void AddArithmetic(FunctionTable& table) {
  // Each of these gives an int if all its arguments are ints, and otherwise a float.
  const auto add = [&](std::string_view name, size_t count, Builtin builtin) {
    for (const ParameterType type : {kInt, kFloat}) {
      table.push_back({name, std::vector<Function::Argument>(count, type), type, builtin});
    }
  };
  add("-", 1, MakeBuiltin([](double x) { return -x; }));
  add("+", 1, MakeBuiltin([](double x) { return x; }));
  add("+", 2, MakeBuiltin([](double a, double b) { return a + b; }));
  add("-", 2, MakeBuiltin([](double a, double b) { return a - b; }));
  add("*", 2, MakeBuiltin([](double a, double b) { return a * b; }));
  add("mod", 2, MakeBuiltin([](double a, double b) { return b == 0 ? 0 : a - b * std::floor(a / b); }));
  add("min", 2, MakeBuiltin([](double a, double b) { return std::min(a, b); }));
  add("max", 2, MakeBuiltin([](double a, double b) { return std::max(a, b); }));
  add("abs", 1, MakeBuiltin([](double x) { return std::abs(x); }));
  add("clamp", 3, MakeBuiltin([](double x, double lowest, double highest) { return Clamp(x, lowest, highest); }));
  table.push_back({"/", {kFloat, kFloat}, kFloat, MakeBuiltin([](double a, double b) { return Divide(a, b); })});
  table.push_back({"sqrt", {kFloat}, kFloat, MakeBuiltin([](double x) { return x > 0 ? std::sqrt(x) : 0; })});
  table.push_back({"sign", {kFloat}, kInt, MakeBuiltin([](double x) { return x > 0 ? 1 : (x < 0 ? -1 : 0); })});
  table.push_back({"floor", {kFloat}, kInt, MakeBuiltin([](double x) { return std::floor(x); })});
  table.push_back({"ceil", {kFloat}, kInt, MakeBuiltin([](double x) { return std::ceil(x); })});
  table.push_back({"round", {kFloat}, kInt, MakeBuiltin([](double x) { return std::round(x); })});
}

// Registers lerp(), remap(), curve() and random().
void AddMappings(FunctionTable& table) {
  const auto remap = [](double x, double a, double b, double c, double d) { return Lerp(c, d, InverseLerp(x, a, b)); };
  const auto eased = [](double t, double ease) {
    return Eased(static_cast<Ease>(static_cast<int>(ease)), Clamp(t, 0, 1));
  };
  table.push_back({"lerp", {kFloat, kFloat, kFloat}, kFloat, MakeBuiltin([](double a, double b, double t) {
                     return Lerp(a, b, t);
                   })});
  table.push_back({"remap", {kFloat, kFloat, kFloat, kFloat, kFloat}, kFloat, MakeBuiltin(remap)});
  table.push_back({"curve", {kFloat, Function::Argument(kEaseKeywords)}, kFloat, MakeBuiltin(eased)});
  table.push_back({.name = "curve",
                   .arguments = std::vector<Function::Argument>(7, kFloat),
                   .result = kFloat,
                   .builtin = Polyline,
                   .repeated = 2});
  table.push_back({"random", {}, kFloat, Random, Function::Reads::kChance});
  table.push_back({"random", {kFloat, kFloat}, kFloat, Random, Function::Reads::kChance});
}

// Registers the comparison operators, and `!`.
void AddComparisons(FunctionTable& table) {
  const auto add = [&](std::string_view name, ParameterType type, Builtin builtin) {
    table.push_back({name, {type, type}, kBool, builtin});
  };
  table.push_back({"!", {kBool}, kBool, MakeBuiltin([](double x) { return x == 0; })});
  add("<", kFloat, MakeBuiltin([](double a, double b) { return a < b; }));
  add("<=", kFloat, MakeBuiltin([](double a, double b) { return a <= b; }));
  add(">", kFloat, MakeBuiltin([](double a, double b) { return a > b; }));
  add(">=", kFloat, MakeBuiltin([](double a, double b) { return a >= b; }));
  add("==", kId, MakeBuiltin([](double a, double b) { return IdIn(a) == IdIn(b); }));
  add("!=", kId, MakeBuiltin([](double a, double b) { return IdIn(a) != IdIn(b); }));
  for (const ParameterType type : {kFloat, kBool}) {
    add("==", type, MakeBuiltin([](double a, double b) { return a == b; }));
    add("!=", type, MakeBuiltin([](double a, double b) { return a != b; }));
  }
}

}  // namespace

void AddNumbers(FunctionTable& table) {
  AddArithmetic(table);
  AddMappings(table);
  AddComparisons(table);
}

}  // namespace posecast::graph
