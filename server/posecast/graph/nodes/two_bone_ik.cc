#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/graph/nodes/kinds.h"
#include "posecast/graph/nodes/point_input.h"

namespace posecast::graph {
namespace {

class TwoBoneIk final : public Modifier {
 public:
  TwoBoneIk(const v1::TwoBoneIkNode& message, const NodeCompiler& compiler)
      : Modifier(compiler.Input("pose", message.pose(), compiler.sync())),
        target_("target", message.has_target(), message.target(), compiler),
        weight_(compiler.Number("weight", message.has_weight(), message.weight(), 1)),
        last_weight_(compiler.AddField<double>("weight")) {
    const std::optional<int> joint = compiler.FindJoint("joint", message.joint());
    if (!joint) return;
    joint_ = static_cast<uint16_t>(*joint);
    const Skeleton& skeleton = compiler.rig().skeleton();
    if (const int middle = skeleton[*joint].parent; middle == kNoJoint || skeleton[middle].parent == kNoJoint) {
      compiler.Error(compiler["joint"], fmt::format("joint {} has not two joints above it", Quoted(message.joint())));
    }
  }

  Advanced Advance(Context& context, const Branch& branch) const override {
    ReadExpressions(context);
    return input().Advance(context, branch);
  }

  double Describe(const Context& context, RecipeWriter recipe) const override {
    const double presence = input().Describe(context, recipe);
    if (presence > 0 && context[last_weight_] > 0 && target_.is_set(context)) {
      target_.Describe(context, recipe);
      recipe.Write(Operation::Kind::kTwoBoneIk, context[last_weight_], joint_);
    }
    return presence;
  }

 private:
  void OnStart(Context& context, const Branch& branch, double offset) const override {
    ReadExpressions(context);
    input().Start(context, branch, offset);
  }

  void ReadExpressions(Context& context) const {
    target_.Read(context);
    context[last_weight_] = Bounded(Number(weight_, context), 0, 1);
  }

  PointInput target_;
  Expression weight_;
  Field<double> last_weight_;
  uint16_t joint_ = 0;
};

}  // namespace

NodePointer CompileNode(const v1::TwoBoneIkNode& message, const NodeCompiler& compiler) {
  return std::make_unique<TwoBoneIk>(message, compiler);
}

}  // namespace posecast::graph
