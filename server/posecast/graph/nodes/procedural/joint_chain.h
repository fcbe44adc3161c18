// The chain of joints that shares the turn of a look_at or an aim node.
#pragma once

#include <vector>

#include "posecast/graph/compile/node_compiler.h"
#include "posecast/v1/graph.pb.h"

namespace posecast::graph {

// Compiles a node's `chain`, and writes it as the last arguments of a kLookAt or a kAim.
class JointChain {
 public:
  // After an error, the chain may be empty.
  JointChain(const google::protobuf::RepeatedPtrField<v1::LookAtNode::Link>& links, const NodeCompiler& compiler);

  bool empty() const { return links_.empty(); }
  uint16_t last_joint() const { return links_.back().joint; }

  // Writes the chain's arguments, and then the operation.
  void Write(RecipeWriter recipe, Operation::Kind kind, double weight) const {
    for (const auto& [joint, share] : links_) recipe.Argument(share, joint);
    recipe.Write(kind, weight, static_cast<uint16_t>(links_.size()));
  }

 private:
  struct Link {
    uint16_t joint;
    double share;  // The fraction of the remaining rotation that this joint takes, after the joints before it.
  };

  std::vector<Link> links_;
};

// Returns a node's `forward`, which is +Z if the node leaves it out or after an error.
glm::dvec3 ReadForward(const google::protobuf::RepeatedField<double>& given, const NodeCompiler& compiler);

}  // namespace posecast::graph
