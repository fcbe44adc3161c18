// The look_at node, which turns a head or another joint towards a target.
#include "posecast/graph/nodes/kinds.h"
#include "posecast/graph/nodes/procedural/joint_chain.h"
#include "posecast/graph/nodes/procedural/point_input.h"
#include "posecast/graph/nodes/procedural/procedural.h"

namespace posecast::graph {
namespace {

// Aims the last joint of a chain at a target, and distributes the rotation over the chain's joints.
class LookAt final : public Procedural {
 public:
  LookAt(const v1::LookAtNode& message, const NodeCompiler& compiler)
      : Procedural(message, compiler),
        target_("target", message.has_target(), message.target(), compiler),
        max_yaw_(glm::radians(compiler.Setting("max_yaw", message.has_max_yaw(), message.max_yaw(), 90))),
        max_pitch_(glm::radians(compiler.Setting("max_pitch", message.has_max_pitch(), message.max_pitch(), 60))),
        chain_(message.chain(), compiler) {
    if (!chain_.empty()) FindAxis(ReadForward(message.forward(), compiler), compiler.rig().skeleton());
  }

 private:
  // Sets `axis_` to the last joint's local forward direction. That differs between rigs, so it is derived from the rest
  // pose.
  void FindAxis(const glm::dvec3& forward, const Skeleton& skeleton) {
    glm::dmat3 rest(1.0);
    for (int joint = chain_.last_joint(); joint != kNoJoint; joint = skeleton[joint].parent)
      rest = glm::dmat3(ToMatrix(skeleton[joint].rest)) * rest;
    if (glm::determinant(rest) != 0) axis_ = glm::normalize(glm::inverse(rest) * forward);
  }

  void Read(Context& context) const override { target_.Read(context); }

  void WriteChange(const Context& context, RecipeWriter recipe, double weight) const override {
    if (!target_.is_set(context)) return;
    target_.WriteRecipe(context, recipe);
    recipe.Arguments(axis_);
    recipe.Argument(max_yaw_);
    recipe.Argument(max_pitch_);
    chain_.Write(recipe, Operation::Kind::kLookAt, weight);
  }

  PointInput target_;
  double max_yaw_;  // Radians, as is `max_pitch_`.
  double max_pitch_;
  JointChain chain_;
  glm::dvec3 axis_{0, 0, 1};  // The direction that points ahead, in the last joint's own space.
};

}  // namespace

NodePointer CompileNode(const v1::LookAtNode& message, const NodeCompiler& compiler) {
  return std::make_unique<LookAt>(message, compiler);
}

}  // namespace posecast::graph
