#pragma once

#include <string>
#include <vector>

#include "posecast/rig/sources.h"

namespace posecast::v1 {
class Node;
class Variation;
}  // namespace posecast::v1

namespace posecast::graph {

// A variation of one graph file, with all that it inherits.
class Variation {
 public:
  // An empty `name` is the default, which changes nothing. `named_at` is where an unknown one is reported.
  Variation(const GraphSource& graph, const std::string& name, const Source& named_at, Diagnostics& diagnostics);

  bool Changes(const v1::Node& node) const;
  // Replaces the fields that the variation names, in the node and in where it was written.
  void Apply(v1::Node& node, Source& source) const;

 private:
  struct Step {
    const v1::Variation* message;
    Source source;
  };

  void CheckIds(const GraphSource& graph) const;

  std::vector<Step> steps_;  // The eldest first.
  Diagnostics& diagnostics_;
};

}  // namespace posecast::graph
