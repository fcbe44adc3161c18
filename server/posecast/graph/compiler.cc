#include "posecast/graph/compiler.h"

#include <algorithm>
#include <utility>

#include "posecast/graph/node_compiler.h"
#include "posecast/v1/graph.pb.h"

namespace posecast::graph {
namespace {

Delivery DeliveryOf(const v1::Graph& graph) {
  if (graph.event_delivery() == v1::EVENT_DELIVERY_MAJORITY) return Delivery::kMajority;
  return graph.event_delivery() == v1::EVENT_DELIVERY_WEIGHTED ? Delivery::kWeighted : Delivery::kDominant;
}

}  // namespace

std::shared_ptr<const Program> Compile(const std::string& name, const GraphSource& graph, const std::string& variation,
                                       GraphFinder& finder, Diagnostics& diagnostics) {
  const int errors_before = diagnostics.error_count();
  auto program = std::make_shared<Program>();
  program->name = name;
  program->id = Hash(name + '\n' + variation);
  program->rig = graph.rig;
  program->delivery = DeliveryOf(*graph.message);

  Build build{*program, finder, diagnostics};
  Scope scope(build, graph, nullptr, "");
  program->root = NodeCompiler::CompileGraph(scope, variation, graph.source, nullptr, 0);
  if (diagnostics.error_count() > errors_before) return nullptr;

  program->symbols = scope.Symbols();
  program->initial_state.resize(program->layout.bytes());
  StateLayout::kRate.In(program->initial_state.data()) = 1;
  for (const auto& [field, value] : build.initial_cells) field.In(program->initial_state.data()) = value;
  return program;
}

}  // namespace posecast::graph
