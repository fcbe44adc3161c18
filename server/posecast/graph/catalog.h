#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/graph/program.h"
#include "posecast/rig/sources.h"

namespace posecast::graph {

// Compiled graphs by name. Worlds share one, and nothing may be added to it once they do.
class Catalog {
 public:
  // Compiles the graph and each of its variations. After errors it adds nothing, and returns false.
  bool Add(const std::string& name, const GraphSource& graph, GraphFinder& finder, Diagnostics& diagnostics);

  // The program lives as long as the catalog.
  absl::StatusOr<const Program*> Find(std::string_view name, std::string_view variation = {}) const;
  const Rig* FindRig(uint64_t id) const;
  // By name.
  std::vector<GraphInfo> List() const;

 private:
  using Variations = std::map<std::string, std::shared_ptr<const Program>, std::less<>>;

  std::map<std::string, Variations, std::less<>> graphs_;  // The default variation's name is empty.
};

}  // namespace posecast::graph
