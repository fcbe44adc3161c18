// The look_at node, which turns a head or another joint towards a target.
#include <ranges>
#include <vector>

#include <fmt/format.h>

#include "posecast/diagnostics/names.h"
#include "posecast/graph/nodes/kinds.h"
#include "posecast/graph/nodes/procedural/point_input.h"
#include "posecast/graph/nodes/procedural/procedural.h"
#include "posecast/rig/references.h"

namespace posecast::graph {
namespace {

// Aims the last joint of a chain at a target, and distributes the rotation over the chain's joints.
class LookAt final : public Procedural {
 public:
  LookAt(const v1::LookAtNode& message, const NodeCompiler& compiler)
      : Procedural(message, compiler),
        target_("target", message.has_target(), message.target(), compiler),
        max_yaw_(glm::radians(message.has_max_yaw() ? compiler.CheckedSeconds("max_yaw", message.max_yaw()) : 90)),
        max_pitch_(
            glm::radians(message.has_max_pitch() ? compiler.CheckedSeconds("max_pitch", message.max_pitch()) : 60)) {
    if (CompileChain(message, compiler)) FindAxis(message, compiler);
  }

 private:
  // One joint of the chain.
  struct Link {
    uint16_t joint;
    double share;  // The fraction of the remaining rotation that this joint takes, after the joints before it.
  };

  // Fills in `chain_`. Returns false if the chain is unusable.
  bool CompileChain(const v1::LookAtNode& message, const NodeCompiler& compiler) {
    if (message.chain().empty() || message.chain_size() > kMaxChain) {
      compiler.Error(compiler["chain"], fmt::format("this node needs a 'chain' of 1 to {} joints", kMaxChain));
      return false;
    }
    for (int i = 0; i < message.chain_size(); ++i) {
      const v1::LookAtNode::Link& link = message.chain(i);
      const NodeCompiler part = compiler.Part("chain", i);
      const std::optional<int> joint = part.FindJoint("joint", link.joint());
      if (!joint) return false;
      const double share = link.has_weight() ? part.CheckedSeconds("weight", link.weight()) : 1;
      // On a body without a neck, that name stands for the head too.
      if (i > 0 && chain_.back().joint == *joint && link.joint() != message.chain(i - 1).joint()) {
        chain_.back().share += share;
        continue;
      }
      if (i > 0 && !compiler.rig().skeleton().IsAbove(chain_.back().joint, *joint)) {
        part.Error(part["joint"],
                   fmt::format("joint {} is not below {}", Quoted(link.joint()), Quoted(message.chain(i - 1).joint())));
      }
      chain_.push_back({static_cast<uint16_t>(*joint), share});
    }
    double left = 0;
    for (Link& link : std::views::reverse(chain_)) {
      left += link.share;
      if (left > 0) link.share /= left;
    }
    if (left == 0) compiler.Error(compiler["chain"], "some joint of the chain needs a 'weight' above 0");
    return true;
  }

  // Sets `axis_` to the last joint's local forward direction. That differs between rigs, so it is derived from the rest
  // pose.
  void FindAxis(const v1::LookAtNode& message, const NodeCompiler& compiler) {
    glm::dvec3 forward(0, 0, 1);
    if (const auto& given = message.forward(); !given.empty()) {
      forward = given.size() == 3 ? glm::dvec3(given[0], given[1], given[2]) : glm::dvec3(0.0);
    }
    const Skeleton& skeleton = compiler.rig().skeleton();
    glm::dmat3 rest(1.0);
    for (int joint = chain_.back().joint; joint != kNoJoint; joint = skeleton[joint].parent)
      rest = glm::dmat3(ToMatrix(skeleton[joint].rest)) * rest;
    if (!(glm::length(forward) > 0 && glm::length(forward) <= kMaxDistance)) {
      compiler.Error(compiler["forward"], "'forward' must be a direction [x, y, z]");
    } else if (glm::determinant(rest) != 0) {
      axis_ = glm::normalize(glm::inverse(rest) * forward);
    }
  }

  void Read(Context& context) const override { target_.Read(context); }

  void WriteChange(const Context& context, RecipeWriter recipe, double weight) const override {
    if (!target_.is_set(context)) return;
    target_.WriteRecipe(context, recipe);
    recipe.Arguments(axis_);
    recipe.Argument(max_yaw_);
    recipe.Argument(max_pitch_);
    for (const auto& [joint, share] : chain_) recipe.Argument(share, joint);
    recipe.Write(Operation::Kind::kLookAt, weight, static_cast<uint16_t>(chain_.size()));
  }

  PointInput target_;
  double max_yaw_;  // Radians, as is `max_pitch_`.
  double max_pitch_;
  std::vector<Link> chain_;
  glm::dvec3 axis_{0, 0, 1};  // The direction that points ahead, in the last joint's own space.
};

}  // namespace

NodePointer CompileNode(const v1::LookAtNode& message, const NodeCompiler& compiler) {
  return std::make_unique<LookAt>(message, compiler);
}

}  // namespace posecast::graph
