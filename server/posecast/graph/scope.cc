#include "posecast/graph/scope.h"

#include <algorithm>

#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/graph/expression/syntax.h"
#include "posecast/graph/limits.h"
#include "posecast/v1/graph.pb.h"

namespace posecast::graph {
namespace {

void CheckName(const std::string& name, const Source& where, Diagnostics& diagnostics) {
  if (IsName(name) && name != "true" && name != "false") return;
  diagnostics.Error(where, fmt::format("an expression could not name {}; use letters, digits and _", Quoted(name)));
}

absl::StatusOr<Cells> DefaultCells(ParameterType type, const v1::Parameter& parameter, const Skeleton& skeleton) {
  if (!parameter.has_default_()) return Cells{};
  const absl::StatusOr<Value> value = ValueFromJson(type, parameter.default_());
  return value.ok() ? ToCells(type, *value, skeleton) : value.status();
}

}  // namespace

Scope::Scope(Build& build, const GraphSource& graph, Scope* parent, std::string prefix)
    : build_(build), graph_(graph), parent_(parent), prefix_(std::move(prefix)) {
  std::vector<std::shared_ptr<const Rig>>& rigs = build.program.rigs;
  if (std::ranges::find(rigs, graph.rig) == rigs.end()) rigs.push_back(graph.rig);

  const v1::Graph& message = *graph.message;
  if (message.parameters_size() + message.values_size() > kMaxParameters) {
    build.diagnostics.Error(
        graph.source["parameters"],
        fmt::format("this graph has more than the limit of {} parameters and values", kMaxParameters));
    return;
  }
  for (const auto* entry : SortedByKey(message.parameters())) {
    const Source source = graph.source["parameters"][entry->first];
    CheckName(entry->first, source, build.diagnostics);
    symbols_[entry->first] = {Entry::Stage::kDone, Declare(entry->first, entry->second, source)};
  }
  for (const auto* entry : SortedByKey(message.values())) {
    const Source source = graph.source["values"][entry->first];
    CheckName(entry->first, source, build.diagnostics);
    if (!symbols_.try_emplace(entry->first).second) {
      build.diagnostics.Error(source, fmt::format("{} is both a parameter and a value", Quoted(entry->first)));
    }
  }
  for (auto& [name, entry] : symbols_) CompileValue(name, entry);
}

std::optional<Symbol> Scope::Declare(const std::string& name, const v1::Parameter& parameter, const Source& source) {
  Diagnostics& diagnostics = build_.diagnostics;
  if (parameter.type() == v1::PARAMETER_TYPE_UNSPECIFIED || !v1::ParameterType_IsValid(parameter.type())) {
    diagnostics.Error(source, fmt::format("parameter {} needs a 'type'", Quoted(name)));
    return std::nullopt;
  }
  const auto given = [](bool has, double value) { return has ? std::optional(value) : std::nullopt; };
  const ParameterInfo info{name, static_cast<ParameterType>(parameter.type()),
                           given(parameter.has_min(), parameter.min()), given(parameter.has_max(), parameter.max())};
  if (info.min && info.max && !(*info.min <= *info.max)) diagnostics.Error(source["max"], "'max' is below 'min'");
  if (parameter.has_lifetime() && (info.type != ParameterType::kTrigger || !(parameter.lifetime() >= 0))) {
    diagnostics.Error(source["lifetime"], "only a trigger has a 'lifetime', and it must be 0 or more");
  }

  const absl::StatusOr<Cells> cells = DefaultCells(info.type, parameter, graph_.rig->skeleton());
  if (!cells.ok()) {
    diagnostics.Error(source["default"],
                      fmt::format("parameter {} {}", Quoted(name), std::string(cells.status().message())));
    return std::nullopt;
  }
  if (parent_ == nullptr) return AddParameter(info, *cells, parameter);
  return Inherit(info, *cells, source);
}

Symbol Scope::AddParameter(const ParameterInfo& info, const Cells& initial, const v1::Parameter& message) {
  Program& program = build_.program;
  const auto count = static_cast<uint8_t>(CellsOf(info.type));
  const std::string path = fmt::format("{}parameters.{}", prefix_, info.name);
  Parameter parameter{info, program.layout.Add<double>(path, count)};
  if (info.type == ParameterType::kId) parameter.default_id = message.default_().string_value();
  for (int cell = 0; cell < count; ++cell) build_.initial_cells.emplace_back(parameter.cells[cell], initial[cell]);

  Symbol symbol{info.name, info.type, {Expression::Form::kField, count, parameter.cells.offset}};
  if (info.type == ParameterType::kTrigger) {
    parameter.trigger = static_cast<int>(program.triggers.size());
    symbol.triggers = {parameter.trigger};
    program.triggers.push_back({parameter.cells, program.layout.Add<double>(path + ".age"),
                                message.has_lifetime() ? message.lifetime() : Trigger::kForever});
  }
  program.parameters.push_back(std::move(parameter));
  return symbol;
}

Symbol Scope::Inherit(const ParameterInfo& info, const Cells& fallback, const Source& source) {
  const auto found = parent_->symbols_.find(info.name);
  std::optional<Symbol> passed = found != parent_->symbols_.end() ? found->second.symbol : std::nullopt;
  if (passed && Passes(passed->type, info.type)) {
    // Nothing flows back, except the use of a trigger that is passed down as itself.
    if (info.type != ParameterType::kTrigger) passed->triggers.clear();
    passed->type = info.type;
    return *passed;
  }
  if (passed) {
    build_.diagnostics.Warning(
        source, fmt::format("parameter {} is {} here but {} in {}, so it keeps its default", Quoted(info.name),
                            Described(info.type), Described(passed->type), parent_->graph_.source.file()));
  }
  // Nothing could ever set a trigger of the child's own.
  const Cells cells = info.type == ParameterType::kTrigger ? Cells{} : fallback;
  return {info.name, info.type, ConstantExpression(std::span(cells).first(CellsOf(info.type)), build_.program)};
}

void Scope::CompileValue(const std::string& name, Entry& entry) {
  if (entry.stage != Entry::Stage::kWaiting) return;
  entry.stage = Entry::Stage::kCompiling;
  ++values_in_progress_;
  const ExpressionSite site{build_.program, build_.diagnostics, *this, graph_.source["values"][name],
                            fmt::format("{}values.{}", prefix_, name)};
  entry.symbol = CompileExpression(graph_.message->values().at(name), std::nullopt, site);
  --values_in_progress_;
  entry.stage = Entry::Stage::kDone;
  if (!entry.symbol) return;
  entry.symbol->name = name;
  entry.symbol->expression = OnceATick(entry.symbol->expression, build_.program);
  ++entry.symbol->depth;
}

const Symbol* Scope::Find(std::string_view name, const Source& where) {
  const auto found = symbols_.find(name);
  if (found == symbols_.end()) {
    build_.diagnostics.Error(where, NoSuch("parameter or value", name, symbols_, kKeyOf));
    return nullptr;
  }
  Entry& entry = found->second;
  if (entry.stage == Entry::Stage::kCompiling) {
    build_.diagnostics.Error(where, fmt::format("value {} depends on itself", Quoted(name)));
  } else if (entry.stage == Entry::Stage::kWaiting && values_in_progress_ > kMaxExpressionDepth) {
    build_.diagnostics.Error(where, fmt::format("values use each other more than {} deep", kMaxExpressionDepth));
  } else {
    CompileValue(found->first, entry);
  }
  return entry.symbol ? &*entry.symbol : nullptr;
}

std::vector<Symbol> Scope::Symbols() const {
  std::vector<Symbol> symbols;
  for (const auto& [name, entry] : symbols_) {
    if (entry.symbol) symbols.push_back(*entry.symbol);
  }
  return symbols;
}

void Scope::ClaimName(std::string_view kind, const std::string& name, const Source& where) {
  if (name.empty() || name.find('/') != std::string::npos) {
    build_.diagnostics.Error(where, fmt::format("a {} needs a 'name', without a slash", kind));
  } else if (!claimed_.emplace(kind, name).second) {
    build_.diagnostics.Error(where,
                             fmt::format("this file has two of {} {}; give one another 'name'", kind, Quoted(name)));
  }
}

}  // namespace posecast::graph
