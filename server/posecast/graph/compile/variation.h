// Applies a variation, which is a named set of changes to a graph file's nodes.
#pragma once

#include <string>
#include <vector>

#include "posecast/rig/sources.h"

namespace posecast::v1 {
class Node;
class Variation;
}  // namespace posecast::v1

namespace posecast::graph {

// One variation of one graph file, together with the variations that it inherits from.
class Variation {
 public:
  // Looks up the variation `name` in `graph`. An empty `name` is the default variation, which changes nothing. An
  // unknown name is reported at `named_at`.
  Variation(const GraphSource& graph, const std::string& name, const Source& named_at, Diagnostics& diagnostics);

  // Returns the rig that the variation or its nearest ancestor names, or else the graph's own. Returns null after
  // errors.
  std::shared_ptr<const Rig> FindRig(const GraphSource& graph, GraphFinder& finder) const;
  // Returns whether the variation has any changes for the node.
  bool Changes(const v1::Node& node) const;
  // Overrides the fields of `node` that the variation changes. It updates `source` to match, so that errors in those
  // fields point into the variation.
  void Apply(v1::Node& node, Source& source) const;

 private:
  // The variation itself, or one of its ancestors.
  struct Generation {
    const v1::Variation* message;
    Source source;
  };

  // Reports an error for each change whose node id matches no node, or more than one.
  void CheckIds(const GraphSource& graph) const;

  std::vector<Generation> lineage_;  // The eldest ancestor comes first, and the variation itself last.
  Diagnostics& diagnostics_;
};

}  // namespace posecast::graph
