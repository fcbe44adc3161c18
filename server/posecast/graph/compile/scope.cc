#include "posecast/graph/compile/scope.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/diagnostics/names.h"
#include "posecast/graph/expression/syntax.h"
#include "posecast/graph/limits.h"
#include "posecast/v1/graph.pb.h"

namespace posecast::graph {
namespace {

// Reports an error unless an expression could refer to a parameter or value by this name.
void CheckName(const std::string& name, const Source& where, Diagnostics& diagnostics) {
  if (IsName(name) && name != "true" && name != "false") return;
  diagnostics.Error(where, fmt::format("an expression could not name {}; use letters, digits and _", Quoted(name)));
}

// Returns the cells that a parameter starts with: its `default`, or else zeros.
absl::StatusOr<Cells> DefaultCells(ParameterType type, const v1::Parameter& parameter, const Rig& rig) {
  if (!parameter.has_default_()) return Cells{};
  const absl::StatusOr<Value> value = ValueFromJson(type, parameter.default_());
  return value.ok() ? ToCells(type, *value, rig) : value.status();
}

}  // namespace

Scope::Scope(Compilation& compilation, const GraphSource& graph, Scope* parent, std::string prefix,
             ExpressionState& lifetime)
    : compilation_(compilation), graph_(graph), parent_(parent), prefix_(std::move(prefix)) {
  std::vector<std::shared_ptr<const Rig>>& rigs = compilation.program.rigs;
  if (std::ranges::find(rigs, graph.rig) == rigs.end()) rigs.push_back(graph.rig);
  compilation.program.assets = Digest().Add(compilation.program.assets).Add(graph.assets).value();

  const v1::Graph& message = *graph.message;
  if (!HasRoomFor(message.parameters_size(), graph.source["parameters"])) return;
  for (const auto* entry : SortedByKey(message.parameters())) {
    const Source source = graph.source["parameters"][entry->first];
    CheckName(entry->first, source, compilation.diagnostics);
    symbols_[entry->first] = {Entry::Stage::kDone, Declare(entry->first, entry->second, source)};
  }
  AddValues({message.values(), graph.source["values"], prefix_ + "values", lifetime, nullptr});
}

Scope::Scope(Scope& outer, std::string prefix)
    : compilation_(outer.compilation_),
      graph_(outer.graph_),
      parent_(outer.parent_),
      outer_(&outer),
      prefix_(std::move(prefix)) {}

bool Scope::HasRoomFor(size_t count, const Source& where) const {
  if (symbols_.size() + count > kMaxParameters) {
    compilation_.diagnostics.Error(
        where, fmt::format("there are more than the limit of {} parameters and values here", kMaxParameters));
    return false;
  }
  if (compilation_.program.readings.size() + count <= kMaxValues) return true;
  compilation_.diagnostics.Error(
      graph_.source, fmt::format("this graph comes to more than the limit of {} values in all", kMaxValues));
  return false;
}

void Scope::AddValues(const Values& values) {
  if (!HasRoomFor(values.texts.size(), values.source)) return;
  for (const auto* entry : SortedByKey(values.texts)) {
    const Source source = values.source[entry->first];
    CheckName(entry->first, source, compilation_.diagnostics);
    if (!symbols_.try_emplace(entry->first).second) {
      compilation_.diagnostics.Error(source, fmt::format("{} is both a parameter and a value", Quoted(entry->first)));
    }
  }
  values_ = &values;
  for (auto& [name, entry] : symbols_) CompileValue(name, entry);
  values_ = nullptr;
}

void Scope::AddValue(const std::string& name, std::optional<Symbol> symbol, const Source& where,
                     ExpressionState& lifetime) {
  CheckName(name, where, compilation_.diagnostics);
  if (symbol) {
    symbol->expression = CachedPerTick(symbol->expression, compilation_.program, lifetime);
    ++symbol->depth;
    NameSymbol(*symbol, name, compilation_.program);
  }
  symbols_[name] = {Entry::Stage::kDone, std::move(symbol)};
}

std::optional<Symbol> Scope::Declare(const std::string& name, const v1::Parameter& parameter, const Source& source) {
  Diagnostics& diagnostics = compilation_.diagnostics;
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

  const absl::StatusOr<Cells> cells = DefaultCells(info.type, parameter, *graph_.rig);
  if (!cells.ok()) {
    diagnostics.Error(source["default"],
                      fmt::format("parameter {} {}", Quoted(name), std::string(cells.status().message())));
    return std::nullopt;
  }
  const std::string& default_id = parameter.default_().string_value();
  if (info.type == ParameterType::kId) compilation_.program.ids.try_emplace(Hash(default_id), default_id);
  return parent_ == nullptr ? AddParameter(info, *cells, parameter) : Inherit(info, *cells, source);
}

Symbol Scope::AddParameter(const ParameterInfo& info, const Cells& initial, const v1::Parameter& message) {
  Program& program = compilation_.program;
  const auto count = static_cast<uint8_t>(CellsOf(info.type));
  const std::string path = fmt::format("{}parameters.{}", prefix_, info.name);
  Parameter parameter{info, program.layout.Add<double>(path, CellValidator(info.type, program.rig->skeleton()), count)};

  for (int cell = 0; cell < count; ++cell)
    compilation_.initial_cells.emplace_back(parameter.cells[cell], initial[cell]);

  Symbol symbol{info.name, info.type, {Expression::Form::kField, count, 0, parameter.cells.offset}};
  if (info.type == ParameterType::kTrigger) {
    parameter.trigger = static_cast<int>(program.triggers.size());
    symbol.uses.triggers = {parameter.trigger};
    program.triggers.push_back({parameter.cells, program.layout.Add<double>(path + ".age", kNotNegative),
                                message.has_lifetime() ? message.lifetime() : Trigger::kForever});
    program.layout.EntryOf(program.triggers.back().age).reload_key = {StateLayout::kWholeGraph, 0};
  }
  program.parameters.push_back(std::move(parameter));
  NameSymbol(symbol, info.name, program);
  return symbol;
}

Symbol Scope::Inherit(const ParameterInfo& info, const Cells& fallback, const Source& source) {
  const Entry* found = parent_->Lookup(info.name);
  std::optional<Symbol> passed = found != nullptr ? found->symbol : std::nullopt;
  if (passed && CanInherit(passed->type, info.type)) {
    // Using the child's parameter uses up the parent's triggers only if the parameter is itself a trigger.
    if (info.type != ParameterType::kTrigger) passed->uses.triggers.clear();
    passed->type = info.type;
    return *passed;
  }
  if (passed) {
    compilation_.diagnostics.Warning(
        source, fmt::format("parameter {} is {} here but {} in {}, so it keeps its default", Quoted(info.name),
                            TypeWithArticle(info.type), TypeWithArticle(passed->type), parent_->graph_.source.file()));
  } else if (found == nullptr) {
    compilation_.diagnostics.Advise(source,
                                    fmt::format("nothing in {} feeds parameter {}, so it keeps its default there",
                                                parent_->graph_.source.file(), Quoted(info.name)));
  }
  // Nothing could ever set a trigger of the child's own, so such a trigger is always false.
  const Cells cells = info.type == ParameterType::kTrigger ? Cells{} : fallback;
  Symbol symbol{.type = info.type,
                .expression = ConstantExpression(std::span(cells).first(CellsOf(info.type)), compilation_.program)};
  NameSymbol(symbol, info.name, compilation_.program);
  return symbol;
}

void Scope::CompileValue(const std::string& name, Entry& entry) {
  if (entry.stage != Entry::Stage::kWaiting) return;
  POSECAST_ASSERT(values_ != nullptr);
  entry.stage = Entry::Stage::kCompiling;
  in_progress_.push_back(name);
  const ExpressionSite site{
      compilation_.program, compilation_.diagnostics, *this,          values_->source[name], values_->path + '.' + name,
      values_->lifetime,    values_->latches,         values_->origin};
  const std::string& text = values_->texts.at(name);
  compilation_.size += text.size() / 4;
  std::optional<Symbol> symbol = CompileExpression(text, std::nullopt, site);
  // A value that is only another name for a trigger has the type of a trigger, so that a child graph can inherit it.
  const Entry* aliased = symbol ? Lookup(std::string(absl::StripAsciiWhitespace(text))) : nullptr;
  if (symbol && aliased != nullptr && aliased->symbol) symbol->type = aliased->symbol->type;
  in_progress_.pop_back();
  AddValue(name, std::move(symbol), site.source, values_->lifetime);
}

bool Scope::Has(std::string_view name) const {
  return symbols_.contains(name) || (outer_ != nullptr && outer_->Has(name));
}

Scope::Entry* Scope::Lookup(std::string_view name) {
  const auto found = symbols_.find(name);
  if (found == symbols_.end()) return outer_ != nullptr ? outer_->Lookup(name) : nullptr;
  // Inside its own expression, a value's name still refers to the outer value that it hides.
  if (outer_ != nullptr && !in_progress_.empty() && in_progress_.back() == name && outer_->Has(name))
    return outer_->Lookup(name);
  found->second.is_read = true;
  return &found->second;
}

const Symbol* Scope::Find(std::string_view name, const Source& where) {
  Entry* entry = Lookup(name);
  if (entry == nullptr) {
    compilation_.diagnostics.Error(where, [&] {
      std::vector<std::string> names;
      for (const Scope* scope = this; scope != nullptr; scope = scope->outer_) {
        std::ranges::transform(scope->symbols_, std::back_inserter(names), kKeyOf);
      }
      return NoSuchName("parameter or value", name, std::move(names));
    });
    return nullptr;
  }
  if (entry->stage == Entry::Stage::kCompiling) {
    compilation_.diagnostics.Error(where, fmt::format("value {} depends on itself", Quoted(name)));
  } else if (entry->stage == Entry::Stage::kWaiting && in_progress_.size() > kMaxExpressionDepth) {
    compilation_.diagnostics.Error(where, fmt::format("values use each other more than {} deep", kMaxExpressionDepth));
  } else {
    CompileValue(std::string(name), *entry);
  }
  return entry->symbol ? &*entry->symbol : nullptr;
}

std::vector<Symbol> Scope::Symbols() const {
  std::vector<Symbol> symbols;
  for (const auto& [name, entry] : symbols_) {
    if (entry.symbol) symbols.push_back(*entry.symbol);
  }
  return symbols;
}

}  // namespace posecast::graph
