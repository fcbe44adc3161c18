#include "posecast/graph/catalog.h"

#include <utility>

#include "posecast/diagnostics/names.h"
#include "posecast/graph/compiler.h"
#include "posecast/v1/graph.pb.h"

namespace posecast::graph {

bool Catalog::Add(const std::string& name, const GraphSource& graph, GraphFinder& finder, Diagnostics& diagnostics) {
  const int errors_before = diagnostics.error_count();
  Variations variations;
  variations[""] = Compile(name, graph, "", finder, diagnostics);
  for (const auto* entry : SortedByKey(graph.message->variations())) {
    if (entry->first.empty()) diagnostics.Error(graph.source["variations"][""], "a variation needs a name");
    variations[entry->first] = Compile(name, graph, entry->first, finder, diagnostics);
  }
  if (diagnostics.error_count() > errors_before) return false;
  graphs_[name] = std::move(variations);
  return true;
}

absl::StatusOr<const Program*> Catalog::Find(std::string_view name, std::string_view variation) const {
  const auto graph = graphs_.find(name);
  if (graph == graphs_.end()) return absl::NotFoundError(NoSuch("graph", name, graphs_, kKeyOf));
  const Variations& variations = graph->second;
  const auto found = variations.find(variation);
  if (found != variations.end()) return found->second.get();
  return absl::NotFoundError(
      NoSuch("variation", variation, std::ranges::subrange(std::next(variations.begin()), variations.end()), kKeyOf));
}

const Rig* Catalog::FindRig(uint64_t id) const {
  for (const auto& [name, variations] : graphs_) {
    if (const Rig& rig = *variations.begin()->second->rig; rig.info.id == id) return &rig;
  }
  return nullptr;
}

std::vector<GraphInfo> Catalog::List() const {
  std::vector<GraphInfo> list;
  for (const auto& [name, variations] : graphs_) {
    GraphInfo& info = list.emplace_back(GraphInfo{name});
    for (const Parameter& parameter : variations.begin()->second->parameters) info.parameters.push_back(parameter.info);
    for (const auto& [variation, program] : variations) {
      if (!variation.empty()) info.variations.push_back(variation);
    }
  }
  return list;
}

}  // namespace posecast::graph
