#include <optional>

#include "posecast/graph/nodes/kinds.h"

namespace posecast::graph {
namespace {

class Layer {
 public:
  Layer(const v1::Layer& message, const NodeCompiler& compiler)
      : weight_(compiler.Number("weight", message.has_weight(), message.weight(), 1)),
        last_weight_(compiler.AddField<double>("weight")),
        mask_(message.has_mask() ? compiler.FindMask("mask", message.mask()) : Operation::kNone),
        is_additive_(message.has_additive()),
        ignores_events_(message.ignore_events()),
        has_root_motion_(message.root_motion()),
        pose_(compiler.Input("pose", message.pose(), nullptr)) {
    if (!message.additive().has_clip()) return;
    const NodeCompiler reference = compiler.Part("additive");
    reference_ = reference.FindClip("clip", message.additive().clip());
    reference_time_ = reference.NotNegative("time", message.additive().time());
  }

  const Node& pose() const { return *pose_; }

  void ReadWeight(Context& context) const { context[last_weight_] = Bounded(Number(weight_, context), 0, 1); }

  Branch BranchUnder(const Context& context, const Branch& above) const {
    Branch branch = above.Weighted(context[last_weight_], context[last_weight_] >= 0.5);
    branch.silent |= ignores_events_;
    branch.moves &= has_root_motion_;
    branch.in_layer = true;
    return branch;
  }

  void Advance(Context& context, const Branch& branch, Advanced& under) const {
    ReadWeight(context);
    const Advanced own = pose_->Advance(context, BranchUnder(context, branch));
    if (!has_root_motion_) return;
    const double weight = context[last_weight_];
    under.motion = under.motion * (1 - weight * own.presence) + own.motion * (weight * under.presence);
  }

  void Describe(const Context& context, RecipeWriter recipe) const {
    const double weight = context[last_weight_];
    const double presence = weight > 0 ? pose_->Describe(context, recipe.InLayer()) : 0;
    if (presence == 0) return;
    if (!is_additive_) return recipe.Mix(weight * presence, mask_);
    reference_ ? recipe.Sample(reference_->index, reference_time_) : recipe.Rest();
    recipe.Add(weight * presence, mask_);
  }

 private:
  Expression weight_;
  Field<double> last_weight_;
  uint16_t mask_;
  bool is_additive_;
  bool ignores_events_;
  bool has_root_motion_;
  NodePointer pose_;
  std::optional<ClipPlayer> reference_;  // None for the rest pose.
  double reference_time_ = 0;
};

class Layers final : public Modifier {
 public:
  Layers(const v1::LayersNode& message, const NodeCompiler& compiler)
      : Modifier(compiler.Input("base", message.base(), compiler.sync())) {
    for (int i = 0; i < message.layers_size(); ++i) {
      const std::string& name = message.layers(i).name();
      const auto same_name = [&](const v1::Layer& layer) { return layer.name() == name; };
      const bool is_unique = std::ranges::count_if(message.layers(), same_name) == 1;
      layers_.emplace_back(message.layers(i), compiler.Part("layers", i, is_unique ? name : ""));
    }
  }

  Advanced Advance(Context& context, const Branch& branch) const override {
    Advanced advanced = input().Advance(context, branch);
    for (const Layer& layer : layers_) layer.Advance(context, branch, advanced);
    return advanced;
  }

  double Describe(const Context& context, RecipeWriter recipe) const override {
    const double presence = input().Describe(context, recipe);
    if (presence == 0) return 0;
    for (const Layer& layer : layers_) layer.Describe(context, recipe);
    return presence;
  }

  void VisitInputs(Context& context, const Branch& branch, InputVisitor visit) const override {
    visit(input(), context, branch);
    for (const Layer& layer : layers_) visit(layer.pose(), context, layer.BranchUnder(context, branch));
  }

 private:
  void OnStart(Context& context, const Branch& branch, double offset) const override {
    input().Start(context, branch, offset);
    for (const Layer& layer : layers_) {
      layer.ReadWeight(context);
      layer.pose().Start(context, layer.BranchUnder(context, branch), 0);
    }
  }

  std::vector<Layer> layers_;
};

}  // namespace

NodePointer CompileNode(const v1::LayersNode& message, const NodeCompiler& compiler) {
  return std::make_unique<Layers>(message, compiler);
}

}  // namespace posecast::graph
