#include "posecast/graph/compile/compiler.h"

#include <algorithm>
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

  Compilation compilation{*program, finder, diagnostics};
  ExpressionState lifetime;
  Scope scope(compilation, graph, nullptr, "", lifetime);
  program->root = NodeCompiler::CompileGraph(scope, lifetime, variation, nullptr);
  if (diagnostics.error_count() > errors_before) return nullptr;

  if (diagnostics.gives_advice()) compilation.event_order.Report(*program, diagnostics);
  for (Parameter& parameter : program->parameters)
    parameter.is_read = compilation.has_unread_parts || scope.IsRead(parameter.info.name);
  for (const EventType* type : program->event_types) program->ids.try_emplace(type->id, type->name);
  program->symbols = scope.Symbols();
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
