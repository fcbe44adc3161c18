#include "posecast/graph/nodes/kinds.h"

namespace posecast::graph {
namespace {

class Still final : public Node {
 public:
  Still(const v1::StillNode& message, const NodeCompiler& compiler)
      : player_(compiler.FindClip("clip", message.clip()).value_or(ClipPlayer())),
        time_(compiler.Number("time", message.has_time(), message.time(), 0)),
        shown_time_(compiler.AddField<double>("time")) {}

  Advanced Advance(Context& context, const Branch& /*branch*/) const override {
    context[shown_time_] = Bounded(Number(time_, context), 0, player_.clip->duration());
    return {};
  }

  double Describe(const Context& context, RecipeWriter recipe) const override {
    recipe.Sample(player_.index, context[shown_time_]);
    return 1;
  }

 private:
  void OnStart(Context& context, const Branch& branch, double /*offset*/) const override { Advance(context, branch); }

  ClipPlayer player_;
  Expression time_;
  Field<double> shown_time_;
};

}  // namespace

NodePointer CompileNode(const v1::StillNode& message, const NodeCompiler& compiler) {
  return std::make_unique<Still>(message, compiler);
}

}  // namespace posecast::graph
