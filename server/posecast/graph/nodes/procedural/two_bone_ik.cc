// The two_bone_ik node, which bends an arm or a leg so that its end reaches a target.
#include <optional>

#include "posecast/graph/nodes/kinds.h"
#include "posecast/graph/nodes/procedural/point_input.h"
#include "posecast/graph/nodes/procedural/procedural.h"

namespace posecast::graph {
namespace {

// Solves two-bone IK so that the limb's end reaches `target`, and turns the elbow or knee towards `pole` if there is
// one. An unset target changes nothing.
class TwoBoneIk final : public Procedural {
 public:
  TwoBoneIk(const v1::TwoBoneIkNode& message, const NodeCompiler& compiler)
      : Procedural(message, compiler),
        target_("target", message.has_target(), message.target(), compiler),
        limb_(FindLimb(message.upper(), message.middle(), message.joint(), compiler)) {
    if (message.has_pole()) pole_.emplace("pole", true, message.pole(), compiler);
  }

 private:
  void Read(Context& context) const override {
    target_.Read(context);
    if (pole_) pole_->Read(context);
  }

  void WriteChange(const Context& context, RecipeWriter recipe, double weight) const override {
    if (!target_.is_set(context)) return;
    target_.WriteRecipe(context, recipe);
    WriteForLimb(recipe, Operation::Kind::kTwoBoneIk, weight, limb_);
    if (!pole_ || !pole_->is_set(context)) return;
    pole_->WriteRecipe(context, recipe);
    WriteForLimb(recipe, Operation::Kind::kPole, weight, limb_);
  }

  PointInput target_;
  std::optional<PointInput> pole_;
  Limb limb_;
};

}  // namespace

NodePointer CompileNode(const v1::TwoBoneIkNode& message, const NodeCompiler& compiler) {
  return std::make_unique<TwoBoneIk>(message, compiler);
}

}  // namespace posecast::graph
