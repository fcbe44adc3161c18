// The aim node, which points a socket such as a gun's muzzle at a target.
#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/graph/nodes/kinds.h"
#include "posecast/graph/nodes/procedural/joint_chain.h"
#include "posecast/graph/nodes/procedural/point_input.h"
#include "posecast/graph/nodes/procedural/procedural.h"

namespace posecast::graph {
namespace {

// Turns a chain of joints until the target is in a socket's line of fire, and takes the other hand along.
class Aim final : public Procedural {
 public:
  Aim(const v1::AimNode& message, const NodeCompiler& compiler)
      : Procedural(message, compiler),
        target_("target", message.has_target(), message.target(), compiler),
        max_yaw_(glm::radians(compiler.Setting("max_yaw", message.has_max_yaw(), message.max_yaw(), 90))),
        max_pitch_(glm::radians(compiler.Setting("max_pitch", message.has_max_pitch(), message.max_pitch(), 80))),
        chain_(message.chain(), compiler),
        muzzle_(compiler.FindSocket("socket", message.socket())) {
    if (max_yaw_ > kWidestAimYaw)
      compiler.Error(compiler["max_yaw"], fmt::format("'max_yaw' must be at most {:.0f}", glm::degrees(kWidestAimYaw)));
    const glm::dvec3 forward = ReadForward(message.forward(), compiler);
    if (message.has_grip()) CompileGrip(message.grip(), compiler.Part("grip"));
    if (muzzle_ == nullptr || chain_.empty()) return;
    axis_ = glm::normalize(glm::dquat(muzzle_->offset.rotation) * forward);
    if (muzzle_->joint != chain_.last_joint()) compiler.CheckBelow("socket", muzzle_->joint, chain_.last_joint());
    if (arm_.end != Operation::kNone && compiler.rig().skeleton().IsAbove(arm_.upper, muzzle_->joint)) {
      compiler.Error(compiler["grip"],
                     fmt::format("this arm carries socket {}; the grip is for the other hand", Quoted(muzzle_->name)));
    }
  }

 private:
  void CompileGrip(const v1::AimNode::Grip& message, const NodeCompiler& compiler) {
    arm_ = FindLimb(message.upper(), message.middle(), message.joint(), compiler);
    if (message.has_socket()) grip_ = compiler.FindSocket("socket", message.socket());
  }

  void Read(Context& context) const override { target_.Read(context); }

  void WriteChange(const Context& context, RecipeWriter recipe, double weight) const override {
    if (target_.is_set(context)) {
      target_.WriteRecipe(context, recipe);
      recipe.Arguments(muzzle_->offset.translation, static_cast<uint16_t>(muzzle_->joint));
      recipe.Argument(axis_.x, arm_.upper);
      recipe.Argument(axis_.y, arm_.middle);
      recipe.Argument(axis_.z, arm_.end);
      recipe.Argument(max_yaw_);
      recipe.Argument(max_pitch_);
      chain_.Write(recipe, Operation::Kind::kAim, weight);
    }
    if (grip_ == nullptr) return;
    recipe.Arguments(grip_->offset.translation, static_cast<uint16_t>(grip_->joint));
    WriteForLimb(recipe, Operation::Kind::kTwoBoneIk, weight, arm_);
  }

  PointInput target_;
  double max_yaw_;  // Radians, as is `max_pitch_`.
  double max_pitch_;
  JointChain chain_;
  const Socket* muzzle_;
  glm::dvec3 axis_{0, 0, 1};  // The direction of fire, in the space of the muzzle's joint.
  Limb arm_{Operation::kNone, Operation::kNone, Operation::kNone};  // The arm of the other hand, if there is one.
  const Socket* grip_ = nullptr;                                    // The socket to put that hand on, or null.
};

}  // namespace

NodePointer CompileNode(const v1::AimNode& message, const NodeCompiler& compiler) {
  return std::make_unique<Aim>(message, compiler);
}

}  // namespace posecast::graph
