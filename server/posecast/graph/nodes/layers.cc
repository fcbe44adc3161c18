// The layers node, which mixes or adds other poses over a base pose.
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

// Returns the field in which game code overrides the layer's weight. Layers of one name share that field.
Field<double> WeightOverrideField(const std::string& name, const NodeCompiler& compiler) {
  const auto [entry, is_new] = compiler.program().layer_weights.try_emplace(name);
  if (is_new) {
    const auto is_valid = [](double weight) { return weight == kNoWeightOverride || kAnyWeight(weight); };
    entry->second = compiler.program().layout.Add<double>("layers." + name, is_valid);
    compiler.compilation().initial_cells.emplace_back(entry->second, kNoWeightOverride);
    compiler.program().layout.EntryOf(entry->second).reload_key = {StateLayout::kWholeGraph, 0};
  }
  return entry->second;
}

// One layer: its pose, weight and mask, and how it is combined with what is underneath.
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
      weight_override_ = WeightOverrideField(name_, compiler);
    }
    CompilePose(message, compiler);
    if (!message.additive().has_clip()) return;
    const NodeCompiler reference = compiler.Part("additive");
    if (const RigClip* clip = reference.FindClip("clip", message.additive().clip()))
      reference_ = reference.AddClip(*clip).index;
    reference_time_ = reference.CheckedSeconds("time", message.additive().time());
  }

  // Works out whether the layer's mix may flip a joint (see arcs.h). `first_source` is the index in the compilation's
  // PoseSources at which the clips of the base and of the layers so far start.
  void FindFlips(size_t first_source, const NodeCompiler& compiler) {
    const Skeleton& skeleton = compiler.rig().skeleton();
    PoseSources& sources = compiler.compilation().pose_sources;
    // Rotations add up down a chain in model space, and from layer to layer if they are additive, so their range is
    // unknown.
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

  // Returns the branch that the layer's pose runs in. It is dominant only at a weight of a half or more.
  Branch BranchUnder(const Context& context, const Branch& above) const {
    Branch branch = above.Weighted(context[last_weight_], context[last_weight_] >= 0.5);
    branch.silent |= ignores_events_;
    branch.moves &= has_root_motion_;
    branch.in_layer = true;
    return branch;
  }

  // Forwards Node::GatherFollowers to a synced layer's pose, with a weight of 0. The layer's clips follow the blend
  // that the layer is in, but do not affect its speed.
  void GatherFollowers(Context& context) const {
    if (syncs_ && !phase_) pose_->GatherFollowers(context, 0);
  }

  // Starts the layer's pose at `offset`, or in phase with `base` if the layer keeps the base's phase.
  void Start(Context& context, const Branch& branch, const Node& base, const StartOffset& offset) const {
    ReadExpressions(context);
    if (!phase_) return pose_->Start(context, BranchUnder(context, branch), offset);
    const SyncUpdate update = phase_->Start(context, base.timing(context));
    pose_->Start(context, BranchUnder(context, branch).Following(update), {});
  }

  // Advances the layer's pose, and mixes its root motion into `under`, the result of the base and the earlier layers.
  void Advance(Context& context, const Branch& branch, const Node& base, UpdateResult& under) const {
    ReadExpressions(context);
    const Branch inner = BranchUnder(context, branch);
    const UpdateResult own = phase_ ? AdvanceInPhase(context, inner, base) : pose_->Advance(context, inner);
    const double weight = context[last_weight_];
    const double share = weight * own.coverage;
    if (may_flip_ && share > 0 && (share < 1 || may_flip_at_full_weight_)) context.workspace().arcs.may_flip = true;
    if (!has_root_motion_) return;
    under.motion = under.motion * (1 - weight * own.coverage) + own.motion * (weight * under.coverage);
  }

  // Writes the layer over the pose that is on top of the recipe's stack.
  void WriteRecipe(const Context& context, RecipeWriter recipe) const {
    const double weight = context[last_weight_];
    if (weight == 0) return;
    EnterSpace(recipe);
    const double coverage = pose_->WriteRecipe(context, recipe.InLayer());
    if (coverage == 0) {
      if (in_model_space_) recipe.operations().pop_back();
      return;
    }
    EnterSpace(recipe);

    if (is_additive_) {
      reference_ ? recipe.Sample(*reference_, reference_time_) : recipe.Rest();
      EnterSpace(recipe);
    }
    const uint16_t mask = mask_.WriteRecipe(context, recipe);
    is_additive_ ? recipe.Add(weight * coverage, mask) : recipe.Mix(weight * coverage, mask);
    recipe.NoteMix(context.workspace().arcs, {context.Origin(pose_->origins().first), MixSite::kLayer});
    if (in_model_space_) recipe.Write(Operation::Kind::kLeaveModelSpace, 0);
  }

 private:
  // Compiles the layer's pose. A synced layer's clips follow the enclosing sync group, or else the base's phase.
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

  // Evaluates and stores the layer's weight and mask. An override from game code replaces the weight expression.
  void ReadExpressions(Context& context) const {
    const double given = weight_override_ ? context[*weight_override_] : kNoWeightOverride;
    context[last_weight_] = given != kNoWeightOverride ? given : Bounded(Number(weight_, context), 0, 1);
    mask_.Read(context);
  }

  // Advances a layer that keeps the phase of its base.
  ABSL_ATTRIBUTE_NOINLINE UpdateResult AdvanceInPhase(Context& context, const Branch& branch, const Node& base) const {
    const SyncUpdate update = phase_->Advance(context, base.timing(context), branch.seconds);
    if (!branch.dominant || !context.events().Delivers(branch)) phase_->clips().ForgetTwins(context);
    pose_->GatherFollowers(context, 0);  // This is when nested synced blends read their expressions.
    return pose_->Advance(context, branch.Following(update));
  }

  // Converts the top pose to model space, if that is where the layer is mixed.
  void EnterSpace(RecipeWriter recipe) const {
    if (in_model_space_) recipe.Write(Operation::Kind::kEnterModelSpace, 0);
  }

  NodePointer pose_;
  Expression weight_;
  Field<double> last_weight_;  // The layer's weight, as last evaluated.
  std::optional<Field<double>> weight_override_;
  bool is_additive_;
  bool in_model_space_;
  bool ignores_events_;
  bool has_root_motion_;
  bool syncs_;
  bool may_flip_ = false;                 // Whether the layer's mix may flip a joint. See FindFlips.
  bool may_flip_at_full_weight_ = false;  // Whether it may flip even at a weight of 1, because its mask is partial.
  std::unique_ptr<BasePhase> phase_;      // Set if the layer is synced, and there is no group above for it to follow.
  LayerMask mask_;
  std::optional<uint16_t> reference_;  // The clip that an additive layer is relative to, or none for the rest pose.
  double reference_time_ = 0;
  std::string name_;
};

// Applies each of its layers in turn to the base, which is its input.
class Layers final : public Modifier {
 public:
  Layers(const v1::LayersNode& message, size_t pose_sources_before, const NodeCompiler& compiler)
      : Modifier(compiler.Input("base", message.base(), compiler.sync())) {
    std::map<std::string_view, int> uses;
    for (const v1::Layer& layer : message.layers()) ++uses[layer.name()];
    for (int i = 0; i < message.layers_size(); ++i) {
      const std::string& name = message.layers(i).name();
      Compilation& compilation = compiler.compilation();
      compilation.event_channel = compilation.next_event_channel++;
      layers_.emplace_back(message.layers(i), compiler.Part("layers", i, uses[name] == 1 ? name : "").ReadingLate())
          .FindFlips(pose_sources_before, compiler);
    }
  }

  UpdateResult Advance(Context& context, const Branch& branch) const override {
    UpdateResult result = input().Advance(context, branch);
    for (const Layer& layer : layers_) layer.Advance(context, branch, input(), result);
    return result;
  }

  double WriteRecipe(const Context& context, RecipeWriter recipe) const override {
    const double coverage = input().WriteRecipe(context, recipe);
    if (coverage == 0) return 0;
    for (const Layer& layer : layers_) layer.WriteRecipe(context, recipe);
    return coverage;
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
  void OnStart(Context& context, const Branch& branch, const StartOffset& offset) const override {
    input().Start(context, branch, offset);
    const Resumption* resumption = context.workspace().resumption;
    for (size_t i = 0; i < layers_.size(); ++i)
      layers_[i].Start(context, branch, input(),
                       resumption != nullptr ? resumption->OffsetOfLayer(KeyOf(i), context) : StartOffset());
  }

  // Returns the name by which a layer is matched in a reload.
  std::string KeyOf(size_t layer) const {
    return layers_[layer].name().empty() ? '#' + std::to_string(layer) : layers_[layer].name();
  }

  std::vector<Layer> layers_;
};

}  // namespace

NodePointer CompileNode(const v1::LayersNode& message, const NodeCompiler& compiler) {
  // Each layer's clips get an event channel of their own (see Compilation). The channels are numbered from the base's,
  // so that the layers of a blend's several inputs line up.
  Compilation& compilation = compiler.compilation();
  const uint32_t event_channel = compilation.event_channel;
  const uint32_t next_event_channel = std::exchange(compilation.next_event_channel, event_channel + 1);
  NodePointer node = std::make_unique<Layers>(message, compilation.pose_sources.size(), compiler);
  compilation.event_channel = event_channel;
  compilation.next_event_channel = std::max(compilation.next_event_channel, next_event_channel);
  return node;
}

}  // namespace posecast::graph
