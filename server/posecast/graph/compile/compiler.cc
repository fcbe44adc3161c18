#include "posecast/graph/compile/compiler.h"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "posecast/diagnostics/names.h"
#include "posecast/graph/compile/node_compiler.h"
#include "posecast/graph/compile/other_rig.h"
#include "posecast/graph/nodes/player.h"
#include "posecast/v1/graph.pb.h"

namespace posecast::graph {
namespace {

// Converts the graph's `event_delivery` setting, which defaults to kDominant.
Delivery DeliveryOf(const v1::Graph& graph) {
  if (graph.event_delivery() == v1::EVENT_DELIVERY_MAJORITY) return Delivery::kMajority;
  return graph.event_delivery() == v1::EVENT_DELIVERY_WEIGHTED ? Delivery::kWeighted : Delivery::kDominant;
}

// Passes the compiler's searches for child graphs on to another finder, and records what they find.
class RecordingFinder final : public GraphFinder {
 public:
  RecordingFinder(GraphFinder& finder, const GraphSource& main, std::vector<ProgramSource>& sources)
      : finder_(finder), sources_(sources) {
    IndexOf(main);
  }

  bool Exists(const GraphSource& parent, const std::string& path) const override {
    return finder_.Exists(parent, path);
  }

  std::shared_ptr<const GraphSource> Find(const GraphSource& parent, const std::string& path,
                                          Diagnostics& diagnostics) override {
    std::shared_ptr<const GraphSource> child = finder_.Find(parent, path, diagnostics);
    if (child == nullptr) return nullptr;
    const uint32_t index = IndexOf(*child);
    sources_[indices_.at(&parent)].children[path] = index;
    return child;
  }

  std::shared_ptr<const Rig> FindRig(const GraphSource& graph, const std::string& path, const Source& where,
                                     Diagnostics& diagnostics) override {
    return finder_.FindRig(graph, path, where, diagnostics);
  }

 private:
  // Returns the graph's index in `sources_`, after adding it there if it is new.
  uint32_t IndexOf(const GraphSource& graph) {
    const auto [entry, is_new] = indices_.try_emplace(&graph, static_cast<uint32_t>(sources_.size()));
    if (is_new) sources_.push_back({graph.message, graph.rig, graph.assets});
    return entry->second;
  }

  GraphFinder& finder_;
  std::vector<ProgramSource>& sources_;
  std::map<const GraphSource*, uint32_t> indices_;
};

// Finds child graphs among the sources of a program that has been compiled before.
class RecordedGraphs final : public GraphFinder {
 public:
  explicit RecordedGraphs(const ProgramOrigin& origin) : sources_(origin.sources) {
    for (const ProgramSource& source : sources_) {
      graphs_.push_back(std::make_shared<const GraphSource>(GraphSource{.message = source.graph,
                                                                        .source = Source(origin.name),
                                                                        .rig = source.rig,
                                                                        .assets = source.assets,
                                                                        .rig_name = origin.rig_name}));
    }
  }

  const GraphSource& main() const { return *graphs_.front(); }

  bool Exists(const GraphSource& parent, const std::string& path) const override {
    return ChildrenOf(parent).contains(path);
  }
  std::shared_ptr<const GraphSource> Find(const GraphSource& parent, const std::string& path,
                                          Diagnostics& /*diagnostics*/) override {
    return graphs_[ChildrenOf(parent).at(path)];
  }
  // The sources have the rig that their variation named already.
  std::shared_ptr<const Rig> FindRig(const GraphSource& graph, const std::string& /*path*/, const Source& /*where*/,
                                     Diagnostics& /*diagnostics*/) override {
    return graph.rig;
  }

 private:
  const std::map<std::string, uint32_t>& ChildrenOf(const GraphSource& parent) const {
    return sources_[std::ranges::find(graphs_, &parent, &std::shared_ptr<const GraphSource>::get) - graphs_.begin()]
        .children;
  }

  std::span<const ProgramSource> sources_;
  std::vector<std::shared_ptr<const GraphSource>> graphs_;  // These are in the order of `sources_`.
};

// Compiles `graph` on the rig that it has. `origin` gives the program's names.
std::shared_ptr<Program> CompileAsItIs(const ProgramOrigin& origin, const GraphSource& graph, GraphFinder& finder,
                                       Diagnostics& diagnostics) {
  const int errors_before = diagnostics.error_count();
  auto program = std::make_shared<Program>();
  program->name = origin.name;
  program->variation = origin.variation;
  program->body = origin.body;
  program->replaced_rig = origin.replaced_rig;
  program->id = Program::IdOf(origin.name, origin.variation, origin.body);
  program->rig = graph.rig;
  program->delivery = DeliveryOf(*graph.message);

  RecordingFinder recorder(finder, graph, program->sources);
  Compilation compilation{*program, recorder, diagnostics};
  ExpressionState lifetime;
  Scope scope(compilation, graph, nullptr, "", lifetime);
  program->root = NodeCompiler::CompileGraph(scope, lifetime, origin.variation, nullptr);
  if (diagnostics.error_count() > errors_before) return nullptr;

  if (diagnostics.gives_advice()) compilation.event_order.Report(*program, diagnostics);
  for (Parameter& parameter : program->parameters)
    parameter.is_read = compilation.has_unread_parts || scope.IsRead(parameter.info.name);
  for (const EventType* type : program->event_types) program->ids.try_emplace(type->id, type->name);
  program->symbols = scope.Symbols();
  program->rig = WithName(graph.rig, graph.rig_name);
  program->Complete();
  for (const auto& [field, value] : compilation.initial_cells) field.In(program->initial_state.data()) = value;
  return program;
}

// Compiles `graph` on `rig`, which may be its own.
std::shared_ptr<Program> CompileOn(const std::shared_ptr<const Rig>& rig, ProgramOrigin origin,
                                   const GraphSource& graph, GraphFinder& finder, Diagnostics& diagnostics) {
  if (rig == graph.rig) return CompileAsItIs(origin, graph, finder, diagnostics);
  if (origin.replaced_rig == 0) origin.replaced_rig = graph.rig->assets;
  OtherRigFinder moved(finder, graph, rig);
  return CompileAsItIs(origin, moved.main(), moved, diagnostics);
}

}  // namespace

std::shared_ptr<Program> Compile(const std::string& name, const GraphSource& graph, const std::string& variation,
                                 GraphFinder& finder, Diagnostics& diagnostics) {
  const std::shared_ptr<const Rig> rig = Variation(graph, variation, graph.source, diagnostics).FindRig(graph, finder);
  if (rig == nullptr) return nullptr;
  if (rig == graph.rig) return CompileOn(rig, {name, variation}, graph, finder, diagnostics);
  // The graph's own lines are right for its own rig, so each error says which rig it is about.
  Diagnostics found(diagnostics.gives_advice() ? Diagnostics::Advice::kGiven : Diagnostics::Advice::kLeftOut);
  std::shared_ptr<Program> program = CompileOn(rig, {name, variation}, graph, finder, found);
  for (const auto& [where, is_error, message] : found.findings()) {
    if (std::ranges::count(diagnostics.findings(), message, &Diagnostics::Finding::message) > 0 && !is_error) continue;
    const std::string line =
        fmt::format("on rig {} of variation {}, {}", Quoted(rig->info.name), Quoted(variation), message);
    is_error ? diagnostics.Error(where, line) : diagnostics.Warning(where, line);
  }
  return program;
}

absl::StatusOr<std::shared_ptr<Program>> Recompile(const ProgramOrigin& origin, const std::shared_ptr<const Rig>& rig) {
  RecordedGraphs finder(origin);
  Diagnostics diagnostics;
  std::shared_ptr<Program> program =
      CompileOn(rig != nullptr ? rig : finder.main().rig, origin, finder.main(), finder, diagnostics);
  if (program != nullptr) return program;
  std::vector<std::string> errors;
  for (const Diagnostics::Finding& finding : diagnostics.findings()) {
    if (finding.is_error) errors.push_back(finding.message);
  }
  return absl::FailedPreconditionError(fmt::to_string(fmt::join(errors, ". Also, ")));
}

std::shared_ptr<Program> CompilePlayer(const std::string& name, std::shared_ptr<const Rig> rig) {
  auto program = std::make_shared<Program>();
  program->name = name;
  program->id = Program::IdOfPlayer(name);
  program->assets = rig->assets;
  program->rig = std::move(rig);
  auto player = std::make_unique<Player>(*program);
  program->player = player.get();
  program->root = std::move(player);
  program->Complete();
  return program;
}

}  // namespace posecast::graph
