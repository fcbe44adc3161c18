#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "posecast/graph/nodes/blend/base_phase.h"
#include "posecast/graph/nodes/kinds.h"
#include "posecast/graph/nodes/layer_mask.h"
#include "posecast/graph/runtime/resumption.h"

namespace posecast::graph {
namespace {

// Layers of one name share what game code sets.
Field<double> GivenWeight(const std::string& name, const NodeCompiler& compiler) {
  const auto [entry, is_new] = compiler.program().layer_weights.try_emplace(name);
  if (is_new) {
    const auto is_sound = [](double weight) { return weight == kOwnWeight || kAnyWeight(weight); };
    entry->second = compiler.program().layout.Add<double>("layers." + name, is_sound);
    compiler.build().initial_cells.emplace_back(entry->second, kOwnWeight);
    compiler.program().layout.EntryOf(entry->second).kept = {StateLayout::kWholeGraph, 0};
  }
  return entry->second;
}

class Layer {
 public:
  Layer(const v1::Layer& message, const NodeCompiler& compiler)
      : weight_(compiler.Number("weight", message.has_weight(), message.weight(), 1)),
        last_weight_(compiler.AddField<double>("weight", kAnyWeight)),
        is_additive_(message.has_additive()),
        in_model_space_(message.space() == v1::POSE_SPACE_MODEL),
        ignores_events_(message.ignore_events()),
        has_root_motion_(message.root_motion()),
        syncs_(message.sync()),
        mask_(message.has_mask() ? LayerMask(message.mask(), compiler.Part("mask")) : LayerMask()) {
    if (!message.name().empty()) {
      name_ = compiler.scope().prefix() + message.name();
      given_weight_ = GivenWeight(name_, compiler);
    }
    CompilePose(message, compiler);
    if (!message.additive().has_clip()) return;
    const NodeCompiler reference = compiler.Part("additive");
    if (const RigClip* clip = reference.FindClip("clip", message.additive().clip()))
      reference_ = reference.Use(*clip).index;
    reference_time_ = reference.NotNegative("time", message.additive().time());
  }

  // Finds out whether the layer's mix may flip. Its base and all its layers have the sources from `first_source` on.
  void FindFlips(size_t first_source, const NodeCompiler& compiler) {
    const Skeleton& skeleton = compiler.rig().skeleton();
    PoseSources& sources = compiler.build().pose_sources;
    // Turns add up down a chain in model space, and from layer to layer if they are additive.
    if (in_model_space_) sources.AddUnknown();
    const std::vector<bool> is_opposed = sources.OpposedJoints(first_source, skeleton);
    if (is_additive_) sources.AddUnknown();
    for (int joint = 0; joint < skeleton.size(); ++joint) {
      const float weight = is_opposed[joint] ? mask_.FixedWeight(compiler.program(), joint).value_or(0.5f) : 0;
      may_flip_ |= weight > 0;
      may_flip_at_full_weight_ |= weight > 0 && weight < 1;
    }
  }

  const Node& pose() const { return *pose_; }
  const std::string& name() const { return name_; }

  Branch BranchUnder(const Context& context, const Branch& above) const {
    Branch branch = above.Weighted(context[last_weight_], context[last_weight_] >= 0.5);
    branch.silent |= ignores_events_;
    branch.moves &= has_root_motion_;
    branch.in_layer = true;
    return branch;
  }

  // Its clips follow the blend that it is in, and have no say in its pace.
  void GatherFollowers(Context& context) const {
    if (syncs_ && !phase_) pose_->GatherFollowers(context, 0);
  }

  void Start(Context& context, const Branch& branch, const Node& base, const Offset& offset) const {
    ReadExpressions(context);
    if (!phase_) return pose_->Start(context, BranchUnder(context, branch), offset);
    const SyncStep step = phase_->Start(context, base.timing(context));
    pose_->Start(context, BranchUnder(context, branch).Following(step), {});
  }

  void Advance(Context& context, const Branch& branch, const Node& base, Advanced& under) const {
    ReadExpressions(context);
    const Branch inner = BranchUnder(context, branch);
    const Advanced own = phase_ ? AdvanceInPhase(context, inner, base) : pose_->Advance(context, inner);
    const double weight = context[last_weight_];
    const double share = weight * own.presence;
    if (may_flip_ && share > 0 && (share < 1 || may_flip_at_full_weight_)) context.workspace().arcs.may_flip = true;
    if (!has_root_motion_) return;
    under.motion = under.motion * (1 - weight * own.presence) + own.motion * (weight * under.presence);
  }

  void WriteRecipe(const Context& context, RecipeWriter recipe) const {
    const double weight = context[last_weight_];
    if (weight == 0) return;
    EnterSpace(recipe);
    const double presence = pose_->WriteRecipe(context, recipe.InLayer());
    if (presence == 0) {
      if (in_model_space_) recipe.operations().pop_back();
      return;
    }
    EnterSpace(recipe);

    if (is_additive_) {
      reference_ ? recipe.Sample(*reference_, reference_time_) : recipe.Rest();
      EnterSpace(recipe);
    }
    const uint16_t mask = mask_.WriteRecipe(context, recipe);
    is_additive_ ? recipe.Add(weight * presence, mask) : recipe.Mix(weight * presence, mask);
    recipe.NoteMix(context.workspace().arcs, {context.Origin(pose_->origins().first), MixSite::kLayer});
    if (in_model_space_) recipe.Write(Operation::Kind::kLeaveModelSpace, 0);
  }

 private:
  void CompilePose(const v1::Layer& message, const NodeCompiler& compiler) {
    SyncGroup* group = syncs_ ? compiler.sync() : nullptr;
    if (syncs_ && group == nullptr) {
      phase_ = std::make_unique<BasePhase>(compiler);
      group = &phase_->clips();
    }
    const size_t followers_before = group != nullptr ? group->size() : 0;
    pose_ = compiler.Input("pose", message.pose(), group);
    if (phase_) phase_->clips().Complete(compiler);
    if (group != nullptr && group->size() == followers_before) {
      compiler.diagnostics().Warning(compiler["sync"],
                                     "no clip here follows the base; for a machine's states, use a 'sync_group'");
    }
  }

  void ReadExpressions(Context& context) const {
    const double given = given_weight_ ? context[*given_weight_] : kOwnWeight;
    context[last_weight_] = given != kOwnWeight ? given : Bounded(Number(weight_, context), 0, 1);
    mask_.Read(context);
  }

  ABSL_ATTRIBUTE_NOINLINE Advanced AdvanceInPhase(Context& context, const Branch& branch, const Node& base) const {
    const SyncStep step = phase_->Advance(context, base.timing(context), branch.seconds);
    if (!branch.dominant || !context.events().Delivers(branch)) phase_->clips().ForgetTwins(context);
    pose_->GatherFollowers(context, 0);  // Synced blends read their expressions then.
    return pose_->Advance(context, branch.Following(step));
  }

  void EnterSpace(RecipeWriter recipe) const {
    if (in_model_space_) recipe.Write(Operation::Kind::kEnterModelSpace, 0);
  }

  NodePointer pose_;
  Expression weight_;
  Field<double> last_weight_;
  std::optional<Field<double>> given_weight_;
  bool is_additive_;
  bool in_model_space_;
  bool ignores_events_;
  bool has_root_motion_;
  bool syncs_;
  bool may_flip_ = false;
  bool may_flip_at_full_weight_ = false;
  std::unique_ptr<BasePhase> phase_;
  LayerMask mask_;
  std::optional<uint16_t> reference_;  // A clip; none for the rest pose.
  double reference_time_ = 0;
  std::string name_;
};

class Layers final : public Modifier {
 public:
  Layers(const v1::LayersNode& message, size_t pose_sources_before, const NodeCompiler& compiler)
      : Modifier(compiler.Input("base", message.base(), compiler.sync())) {
    std::map<std::string_view, int> uses;
    for (const v1::Layer& layer : message.layers()) ++uses[layer.name()];
    for (int i = 0; i < message.layers_size(); ++i) {
      const std::string& name = message.layers(i).name();
      Build& build = compiler.build();
      build.voice = build.next_voice++;
      layers_.emplace_back(message.layers(i), compiler.Part("layers", i, uses[name] == 1 ? name : "").ReadingLate())
          .FindFlips(pose_sources_before, compiler);
    }
  }

  Advanced Advance(Context& context, const Branch& branch) const override {
    Advanced advanced = input().Advance(context, branch);
    for (const Layer& layer : layers_) layer.Advance(context, branch, input(), advanced);
    return advanced;
  }

  double WriteRecipe(const Context& context, RecipeWriter recipe) const override {
    const double presence = input().WriteRecipe(context, recipe);
    if (presence == 0) return 0;
    for (const Layer& layer : layers_) layer.WriteRecipe(context, recipe);
    return presence;
  }

  void GatherFollowers(Context& context, double weight) const override {
    input().GatherFollowers(context, weight);
    for (const Layer& layer : layers_) layer.GatherFollowers(context);
  }

  void VisitInputs(Context& context, const Branch& branch, InputVisitor visit) const override {
    visit(input(), context, branch);
    for (const Layer& layer : layers_) visit(layer.pose(), context, layer.BranchUnder(context, branch));
  }

  void VisitParts(const Context& context, const Branch& branch, PartVisitor visit) const override {
    for (const Layer& layer : layers_)
      visit("layer", layer.name(), layer.BranchUnder(context, branch).weight, std::nullopt);
  }

  void VisitLayers(LayerVisitor visit) const override {
    for (size_t i = 0; i < layers_.size(); ++i) visit(KeyOf(i), layers_[i].pose());
  }

 private:
  void OnStart(Context& context, const Branch& branch, const Offset& offset) const override {
    input().Start(context, branch, offset);
    const Resumption* resumption = context.workspace().resumption;
    for (size_t i = 0; i < layers_.size(); ++i)
      layers_[i].Start(context, branch, input(),
                       resumption != nullptr ? resumption->OffsetOfLayer(KeyOf(i), context) : Offset());
  }

  std::string KeyOf(size_t layer) const {
    return layers_[layer].name().empty() ? '#' + std::to_string(layer) : layers_[layer].name();
  }

  std::vector<Layer> layers_;
};

}  // namespace

NodePointer CompileNode(const v1::LayersNode& message, const NodeCompiler& compiler) {
  // Voices are counted from that of the base, so that the layers of a blend's several inputs line up.
  Build& build = compiler.build();
  const uint32_t voice = build.voice;
  const uint32_t next_voice = std::exchange(build.next_voice, voice + 1);
  NodePointer node = std::make_unique<Layers>(message, build.pose_sources.size(), compiler);
  build.voice = voice;
  build.next_voice = std::max(build.next_voice, next_voice);
  return node;
}

}  // namespace posecast::graph
