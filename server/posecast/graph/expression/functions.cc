#include "posecast/graph/expression/functions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "posecast/graph/node.h"
#include "posecast/graph/values.h"

namespace posecast::graph {
namespace {

using enum ParameterType;
using Table = std::vector<Function>;

// A builtin from a function of numbers.
template <auto kFunction, size_t... kIndex>
constexpr Builtin OfCells(std::index_sequence<kIndex...> /*indices*/) {
  return [](double* cells, const Evaluation& /*evaluation*/) { cells[0] = kFunction(cells[kIndex]...); };
}

template <auto kFunction, size_t kCount>
constexpr Builtin kOf = OfCells<kFunction>(std::make_index_sequence<kCount>());

void Unchanged(double* /*cells*/, const Evaluation& /*evaluation*/) {}

double Divide(double a, double b) { return b == 0 ? 0 : a / b; }
double Lerp(double a, double b, double t) { return a + (b - a) * t; }
double Clamp(double x, double lowest, double highest) { return std::min(std::max(x, lowest), highest); }
double Remap(double x, double a, double b, double c, double d) { return Lerp(c, d, Clamp(Divide(x - a, b - a), 0, 1)); }
double Minimum(double a, double b) { return std::min(a, b); }
double Maximum(double a, double b) { return std::max(a, b); }
double Absolute(double x) { return std::abs(x); }
double Length(double x, double y, double z) { return std::sqrt(x * x + y * y + z * z); }
bool SameId(double a, double b) { return IdIn(a) == IdIn(b); }
bool OtherId(double a, double b) { return IdIn(a) != IdIn(b); }

template <int kAxis>
void Component(double* cells, const Evaluation& /*evaluation*/) {
  cells[0] = cells[kAxis];
}

// Ints in, an int out; otherwise a float.
void AddArithmetic(Table& table, std::string_view name, size_t count, Builtin builtin) {
  for (const ParameterType type : {kInt, kFloat}) {
    table.push_back({name, std::vector<Function::Argument>(count, type), type, builtin});
  }
}

void AddNumbers(Table& table) {
  AddArithmetic(table, "-", 1, kOf<std::negate<>{}, 1>);
  AddArithmetic(table, "+", 1, Unchanged);
  AddArithmetic(table, "+", 2, kOf<std::plus<>{}, 2>);
  AddArithmetic(table, "-", 2, kOf<std::minus<>{}, 2>);
  AddArithmetic(table, "*", 2, kOf<std::multiplies<>{}, 2>);
  AddArithmetic(table, "min", 2, kOf<Minimum, 2>);
  AddArithmetic(table, "max", 2, kOf<Maximum, 2>);
  AddArithmetic(table, "abs", 1, kOf<Absolute, 1>);
  AddArithmetic(table, "clamp", 3, kOf<Clamp, 3>);
  table.insert(table.end(), {
                                {"/", {kFloat, kFloat}, kFloat, kOf<Divide, 2>},
                                {"lerp", {kFloat, kFloat, kFloat}, kFloat, kOf<Lerp, 3>},
                                {"remap", {kFloat, kFloat, kFloat, kFloat, kFloat}, kFloat, kOf<Remap, 5>},
                            });
}

void AddComparisons(Table& table) {
  table.insert(table.end(), {
                                {"!", {kBool}, kBool, kOf<std::logical_not<>{}, 1>},
                                {"<", {kFloat, kFloat}, kBool, kOf<std::less<>{}, 2>},
                                {"<=", {kFloat, kFloat}, kBool, kOf<std::less_equal<>{}, 2>},
                                {">", {kFloat, kFloat}, kBool, kOf<std::greater<>{}, 2>},
                                {">=", {kFloat, kFloat}, kBool, kOf<std::greater_equal<>{}, 2>},
                                {"==", {kId, kId}, kBool, kOf<SameId, 2>},
                                {"!=", {kId, kId}, kBool, kOf<OtherId, 2>},
                            });
  for (const ParameterType type : {kFloat, kBool}) {
    table.push_back({"==", {type, type}, kBool, kOf<std::equal_to<>{}, 2>});
    table.push_back({"!=", {type, type}, kBool, kOf<std::not_equal_to<>{}, 2>});
  }
}

void AddVectors(Table& table) {
  table.insert(table.end(), {
                                {"vec", {kFloat, kFloat, kFloat}, kVector, Unchanged},
                                {"length", {kVector}, kFloat, kOf<Length, 3>},
                                {".x", {kVector}, kFloat, Component<0>},
                                {".y", {kVector}, kFloat, Component<1>},
                                {".z", {kVector}, kFloat, Component<2>},
                            });
}

// A query looks at the samples of one name: in a transition's condition only at the source state's, unless it has a
// second argument.
using Query = double (*)(uint64_t name, Origins origins, std::span<const EventLog::Sample> samples);

template <Query kQuery, bool kEverywhere>
void Ask(double* cells, const Evaluation& evaluation) {
  const Context& context = evaluation.context;
  const Origins origins =
      kEverywhere || evaluation.source == nullptr ? Origins{0, UINT32_MAX} : context.Range(evaluation.source->origins);
  cells[0] = kQuery(IdIn(cells[0]), origins, context.events().samples());
}

template <bool kFoot>
double WasSampled(uint64_t name, Origins origins, std::span<const EventLog::Sample> samples) {
  return std::ranges::any_of(samples, [&](const EventLog::Sample& sample) {
    return sample.type->id == name && origins.Contains(sample.origin) &&
           (sample.type->kind == EventType::Kind::kFoot) == kFoot;
  });
}

double WindowProgress(uint64_t name, Origins origins, std::span<const EventLog::Sample> samples) {
  const EventLog::Sample* heaviest = nullptr;
  for (const EventLog::Sample& sample : samples) {
    const bool matches = sample.type->id == name && sample.type->kind == EventType::Kind::kId && sample.is_window &&
                         origins.Contains(sample.origin);
    if (matches && (heaviest == nullptr || sample.weight >= heaviest->weight + kWeightTolerance)) heaviest = &sample;
  }
  return heaviest != nullptr ? heaviest->progress : -1;
}

template <Query kQuery>
void AddQuery(Table& table, std::string_view name, const Function::Argument& subject, ParameterType result) {
  static constexpr std::array<std::string_view, 1> kScopes = {"all"};
  table.push_back({name, {subject}, result, Ask<kQuery, false>, Function::Reads::kEvents});
  table.push_back({name, {subject, Function::Argument(kScopes)}, result, Ask<kQuery, true>, Function::Reads::kEvents});
}

void AddEventQueries(Table& table) {
  static constexpr std::array<std::string_view, 5> kFeet = {"left_down", "right_passing", "right_down", "left_passing",
                                                            "none"};
  AddQuery<WasSampled<false>>(table, "event", kId, kBool);
  AddQuery<WindowProgress>(table, "event_progress", kId, kFloat);
  AddQuery<WasSampled<true>>(table, "foot", Function::Argument(kFeet), kBool);
}

void AddSourceState(Table& table) {
  const auto add = [&](std::string_view name, ParameterType type, Builtin builtin) {
    table.push_back({name, {}, type, builtin, Function::Reads::kSourceState});
  };
  add("state_time", kFloat, [](double* cells, const Evaluation& at) { cells[0] = at.source->seconds; });
  add("progress", kFloat,
      [](double* cells, const Evaluation& at) { cells[0] = at.source->pose->timing(at.context).progress; });
  add("finished", kBool,
      [](double* cells, const Evaluation& at) { cells[0] = at.source->pose->timing(at.context).finished; });
}

}  // namespace

std::span<const Function> Functions() {
  static const Table table = [] {
    Table all;
    for (const auto add : {AddNumbers, AddComparisons, AddVectors, AddEventQueries, AddSourceState}) add(all);
    return all;
  }();
  return table;
}

}  // namespace posecast::graph
