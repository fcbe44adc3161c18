#include "posecast/graph/compile/compiler.h"

#include <algorithm>
#include <map>
#include <utility>

#include "posecast/graph/compile/node_compiler.h"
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

}  // namespace

std::shared_ptr<Program> Compile(const std::string& name, const GraphSource& graph, const std::string& variation,
                                 GraphFinder& finder, Diagnostics& diagnostics) {
  const int errors_before = diagnostics.error_count();
  auto program = std::make_shared<Program>();
  program->name = name;
  program->variation = variation;
  program->id = Program::IdOf(name, variation);
  program->rig = graph.rig;
  program->delivery = DeliveryOf(*graph.message);

  RecordingFinder recorder(finder, graph, program->sources);
  Compilation compilation{*program, recorder, diagnostics};
  ExpressionState lifetime;
  Scope scope(compilation, graph, nullptr, "", lifetime);
  program->root = NodeCompiler::CompileGraph(scope, lifetime, variation, nullptr);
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
