#include "posecast/graph/nodes/procedural/joint_chain.h"

#include <ranges>

#include <fmt/format.h>

#include "posecast/rig/references.h"

namespace posecast::graph {

JointChain::JointChain(const google::protobuf::RepeatedPtrField<v1::LookAtNode::Link>& links,
                       const NodeCompiler& compiler) {
  if (links.empty() || links.size() > kMaxChain) {
    compiler.Error(compiler["chain"], fmt::format("this node needs a 'chain' of 1 to {} joints", kMaxChain));
    return;
  }
  for (int i = 0; i < links.size(); ++i) {
    const NodeCompiler part = compiler.Part("chain", i);
    const std::optional<int> joint = part.FindJoint("joint", links[i].joint());
    if (!joint) {
      links_.clear();
      return;
    }
    const double share = part.Setting("weight", links[i].has_weight(), links[i].weight(), 1);
    // On a body without a neck, that name stands for the head too.
    if (i > 0 && last_joint() == *joint && links[i].joint() != links[i - 1].joint()) {
      links_.back().share += share;
      continue;
    }
    if (i > 0) part.CheckBelow("joint", *joint, last_joint());
    links_.push_back({static_cast<uint16_t>(*joint), share});
  }
  double left = 0;
  for (Link& link : std::views::reverse(links_)) {
    left += link.share;
    if (left > 0) link.share /= left;
  }
  if (left == 0) compiler.Error(compiler["chain"], "some joint of the chain needs a 'weight' above 0");
}

glm::dvec3 ReadForward(const google::protobuf::RepeatedField<double>& given, const NodeCompiler& compiler) {
  const glm::dvec3 forward = given.size() == 3 ? glm::dvec3(given[0], given[1], given[2]) : glm::dvec3(0.0);
  if (glm::length(forward) > 0 && glm::length(forward) <= kMaxDistance) return forward;
  if (!given.empty()) compiler.Error(compiler["forward"], "'forward' must be a direction [x, y, z]");
  return {0, 0, 1};
}

}  // namespace posecast::graph
