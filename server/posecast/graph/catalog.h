#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/graph/compiler.h"
#include "posecast/graph/program.h"

namespace posecast::graph {

// Compiled graphs, and rigs, by name. Worlds share one, and any thread may use it. Nothing is ever taken out, so what
// it hands out lives as long as it does.
class Catalog {
 public:
  // Compiles the graph and each of its variations. After errors, or if the name is taken, it adds nothing and returns
  // false.
  bool Add(const std::string& name, const GraphSource& graph, GraphFinder& finder, Diagnostics& diagnostics);
  // For characters without a graph. A name that is taken keeps its rig.
  void AddRig(const std::string& name, std::shared_ptr<const Rig> rig);

  absl::StatusOr<const Program*> Find(std::string_view name, std::string_view variation = {}) const;
  // The program that plays the clips of the rig of that name.
  absl::StatusOr<const Program*> FindPlayer(std::string_view rig) const;
  const Rig* FindRig(uint64_t id) const;

  // The names and texts of the graphs that came from no file, in the order that they were added, for logs.
  void NoteText(const std::string& name, const std::string& json);
  std::vector<std::pair<std::string, std::string>> TextsFrom(size_t first) const;

  // By name.
  std::vector<GraphInfo> List() const;
  std::vector<std::string> ListRigs() const;

 private:
  using Programs = std::map<std::string, std::shared_ptr<const Program>, std::less<>>;

  static void AdviseOnParameters(const Programs& variations, const GraphSource& graph, Diagnostics& diagnostics);

  mutable std::mutex mutex_;
  std::map<std::string, Programs, std::less<>> graphs_;  // By variation, of which the default's name is empty.
  Programs players_;
  std::vector<std::pair<std::string, std::string>> texts_;
};

}  // namespace posecast::graph
