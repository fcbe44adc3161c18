#include "posecast/graph/catalog.h"

#include <algorithm>

#include <fmt/format.h>

#include "posecast/diagnostics/names.h"
#include "posecast/v1/graph.pb.h"

namespace posecast::graph {

bool Catalog::Add(const std::string& name, const GraphSource& graph, GraphFinder& finder, Diagnostics& diagnostics) {
  const int errors_before = diagnostics.error_count();
  Programs variations;
  variations[""] = Compile(name, graph, "", finder, diagnostics);
  for (const auto* entry : SortedByKey(graph.message->variations())) {
    if (entry->first.empty()) diagnostics.Error(graph.source["variations"][""], "a variation needs a name");
    variations[entry->first] = Compile(name, graph, entry->first, finder, diagnostics);
  }
  if (diagnostics.error_count() > errors_before) return false;
  AdviseOnParameters(variations, graph, diagnostics);

  const std::lock_guard lock(mutex_);
  if (graphs_.try_emplace(name, std::move(variations)).second) return true;
  diagnostics.Error(graph.source, fmt::format("there is a graph {} already", Quoted(name)));
  return false;
}

void Catalog::AdviseOnParameters(const Programs& variations, const GraphSource& graph, Diagnostics& diagnostics) {
  const std::vector<Parameter>& parameters = variations.begin()->second->parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    // A graph that is attached to a slot may inherit any of them.
    const auto may_read = [&](const auto& entry) {
      return entry.second->parameters[i].is_read || std::ranges::any_of(entry.second->slots, &Slot::inherits);
    };
    if (std::ranges::any_of(variations, may_read)) continue;
    const std::string& name = parameters[i].info.name;
    diagnostics.Advise(graph.source["parameters"][name], fmt::format("parameter {} is unused", Quoted(name)));
  }
}

void Catalog::NoteText(const std::string& name, const std::string& json) {
  const std::lock_guard lock(mutex_);
  texts_.emplace_back(name, json);
}

std::vector<std::pair<std::string, std::string>> Catalog::TextsFrom(size_t first) const {
  const std::lock_guard lock(mutex_);
  return {texts_.begin() + static_cast<ptrdiff_t>(first), texts_.end()};
}

void Catalog::AddRig(const std::string& name, std::shared_ptr<const Rig> rig) {
  const std::lock_guard lock(mutex_);
  players_.try_emplace(name, CompilePlayer(name, std::move(rig)));
}

absl::StatusOr<const Program*> Catalog::Find(std::string_view name, std::string_view variation) const {
  const std::lock_guard lock(mutex_);
  const auto graph = graphs_.find(name);
  if (graph == graphs_.end()) return absl::NotFoundError(NoSuch("graph", name, graphs_, kKeyOf));
  const Programs& variations = graph->second;
  const auto found = variations.find(variation);
  if (found != variations.end()) return found->second.get();
  return absl::NotFoundError(
      NoSuch("variation", variation, Programs(std::next(variations.begin()), variations.end()), kKeyOf));
}

absl::StatusOr<const Program*> Catalog::FindPlayer(std::string_view rig) const {
  const std::lock_guard lock(mutex_);
  const auto found = players_.find(rig);
  if (found == players_.end()) return absl::NotFoundError(NoSuch("rig", rig, players_, kKeyOf));
  return found->second.get();
}

const Rig* Catalog::FindRig(uint64_t id) const {
  const std::lock_guard lock(mutex_);
  for (const auto& [name, variations] : graphs_) {
    if (const Rig& rig = *variations.begin()->second->rig; rig.info.id == id) return &rig;
  }
  for (const auto& [name, player] : players_) {
    if (player->rig->info.id == id) return player->rig.get();
  }
  return nullptr;
}

std::vector<GraphInfo> Catalog::List() const {
  const std::lock_guard lock(mutex_);
  std::vector<GraphInfo> list;
  for (const auto& [name, variations] : graphs_) {
    const Program& program = *variations.begin()->second;
    GraphInfo& info = list.emplace_back(GraphInfo{name});
    std::ranges::transform(program.parameters, std::back_inserter(info.parameters), &Parameter::info);
    std::ranges::transform(std::next(variations.begin()), variations.end(), std::back_inserter(info.variations),
                           kKeyOf);
    std::ranges::transform(program.slots, std::back_inserter(info.slots), &Slot::name);
    std::ranges::transform(program.layer_weights, std::back_inserter(info.layers), kKeyOf);
  }
  return list;
}

std::vector<std::string> Catalog::ListRigs() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  std::ranges::transform(players_, std::back_inserter(names), kKeyOf);
  return names;
}

}  // namespace posecast::graph
