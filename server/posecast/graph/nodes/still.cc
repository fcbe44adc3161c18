// The still node, which shows one pose of a clip.
#include "posecast/graph/nodes/kinds.h"

namespace posecast::graph {
namespace {

// Shows a clip at the time that an expression gives. It samples the clip's curves, but has no events or root motion.
class Still final : public Node {
 public:
  Still(const ClipPlayer& player, Expression time, const NodeCompiler& compiler)
      : player_(player),
        time_(time),
        shown_time_(compiler.AddField<double>("time", Within(0, player.clip->duration()))) {}

  UpdateResult Advance(Context& context, const Branch& branch) const override {
    ReadTime(context);
    player_.SampleCurves(context, branch, context[shown_time_]);
    return {};
  }

  double WriteRecipe(const Context& context, RecipeWriter recipe) const override {
    recipe.Sample(player_.index, context[shown_time_]);
    return 1;
  }

  bool is_inert() const override { return time_.form == Expression::Form::kConstant && player_.clip->curves.empty(); }
  Playhead playhead(const Context& context) const override { return {player_.clip, context[shown_time_]}; }

 private:
  void OnStart(Context& context, const Branch& /*branch*/, const StartOffset& /*offset*/) const override {
    ReadTime(context);
  }
  // Evaluates `time`, clamps it to the clip, and stores the result in `shown_time_`.
  void ReadTime(Context& context) const {
    context[shown_time_] = Bounded(Number(time_, context), 0, player_.clip->duration());
  }

  ClipPlayer player_;
  Expression time_;
  Field<double> shown_time_;
};

}  // namespace

NodePointer CompileNode(const v1::StillNode& message, const NodeCompiler& compiler) {
  const RigClip* clip = compiler.FindClip("clip", message.clip());
  const Expression time = compiler.Number("time", message.has_time(), message.time(), 0);
  if (clip == nullptr) return MakeRest();
  for (const FloatCurve& curve : clip->curves)
    compiler.compilation().event_order.AddSampler(curve.id, compiler.origin());
  return std::make_unique<Still>(compiler.AddClip(*clip), time, compiler);
}

}  // namespace posecast::graph
