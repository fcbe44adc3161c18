// Where the parts of a graph were before a reload, for those of the same names to go on from.
#pragma once

#include <map>
#include <string>

#include <absl/functional/function_ref.h>

#include "posecast/graph/context.h"
#include "posecast/graph/sync.h"
#include "posecast/wire/query.h"

namespace posecast::graph {

class Resumption {
 public:
  // `prefix_of` tells the graphs in slots apart.
  explicit Resumption(absl::FunctionRef<std::string(const Context&)> prefix_of) : prefix_of_(prefix_of) {}

  void AddMachine(const MachineState& state) { machines_.emplace(state.machine, state); }
  void AddLayer(const std::string& path, double progress) { layers_.emplace(path, progress); }

  const MachineState* FindMachine(const std::string& name, const Context& context) const {
    const auto found = machines_.find(prefix_of_(context) + name);
    return found != machines_.end() ? &found->second : nullptr;
  }

  Offset OffsetOfLayer(const std::string& name, const Context& context) const {
    const auto found = layers_.find(prefix_of_(context) + name);
    return found != layers_.end() ? Offset::Resuming(found->second) : Offset();
  }

 private:
  absl::FunctionRef<std::string(const Context&)> prefix_of_;
  std::map<std::string, MachineState> machines_;
  std::map<std::string, double> layers_;
};

}  // namespace posecast::graph
