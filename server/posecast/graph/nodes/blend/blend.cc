#include "posecast/graph/nodes/blend/blend.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/diagnostics/names.h"

namespace posecast::graph {

void Blend::Weights::Set(std::span<const InputWeight> shares) {
  POSECAST_ASSERT(!shares.empty() && shares.size() <= weights.size());
  const double most = std::ranges::max(shares, {}, &InputWeight::weight).weight;
  *this = {.was_heaviest = heaviest};
  bool found_heaviest = false;
  for (const auto& [input, weight] : shares) {
    if (weight <= 0) continue;
    weights[count] = weight;
    inputs[count++] = static_cast<uint8_t>(input);
    if (most - weight < kWeightTolerance && !std::exchange(found_heaviest, true)) heaviest = input;
  }
}

double Blend::Weights::Of(size_t input) const {
  static_assert(sizeof(Weights) == 32 && kMaxBlendPoints <= 256);
  for (size_t i = 0; i < count; ++i) {
    if (inputs[i] == input) return weights[i];
  }
  return 0;
}

bool Blend::Weights::IsValid(size_t all_inputs) const {
  const auto is_input = [&](size_t input) { return input < all_inputs; };
  return count <= inputs.size() && std::ranges::all_of(weights, kAnyWeight) && std::ranges::all_of(inputs, is_input) &&
         is_input(heaviest) && is_input(was_heaviest);
}

Blend::Blend(bool syncs, const Pace& pace, const NodeCompiler& compiler)
    : pose_sources_before_(compiler.compilation().pose_sources.size()),
      pace_(pace),
      weights_(compiler.AddField<Weights>("weights",
                                          [this](const Weights& weights) { return weights.IsValid(inputs_.size()); })),
      last_speed_(compiler.AddField<double>("speed", kAnySpeed)) {
  if (!syncs) return;
  if (compiler.sync() == nullptr) own_group_ = std::make_unique<SyncGroup>();
  group_ = own_group_ ? own_group_.get() : compiler.sync();
  followers_before_ = group_->size();
}

bool Blend::CheckPointCount(int count, const NodeCompiler& compiler) {
  if (count >= 1 && count <= kMaxBlendPoints) return true;
  compiler.Error(compiler["points"], fmt::format("a blend needs 1 to {} 'points', not {}", kMaxBlendPoints, count));
  return false;
}

void Blend::AddInput(const NodeCompiler& compiler, std::string_view key, const v1::Node& message) {
  inputs_.push_back(compiler.Input(key, message, group_));
  has_only_inert_inputs_ &= inputs_.back()->is_inert();
}

void Blend::CompleteInputs(const NodeCompiler& compiler) {
  may_flip_ = compiler.compilation().pose_sources.MayBeOpposed(pose_sources_before_, compiler.rig().skeleton());
  if (group_ == nullptr || group_->size() == followers_before_) {
    if (pace_.fit() == Pace::Fit::kNone) return;
    return compiler.Error(compiler[pace_.key()],
                          fmt::format("only a synced blend of clips can have a '{}'", pace_.key()));
  }
  role_ = own_group_ ? Role::kLeader : Role::kNested;
  if (role_ != Role::kLeader) return pace_.WarnIfOverridden(compiler);
  position_ = compiler.AddField<SyncPosition>("position", &SyncPosition::IsValid);
  cycle_seconds_ = compiler.AddField<double>("cycle_seconds", kNotNegative);
  fresh_ = compiler.AddField<bool>("fresh", kAnyFlag);
  own_group_->Complete(compiler);
  compiler.KeepInReload(position_, Digest().Add(group_->spans()).Add(group_->plays_once()).value());
  compiler.KeepInReload(fresh_);

  pace_.CheckFor(*group_, compiler);
}

void Blend::ReadExpressions(Context& context) const {
  Weigh(context, context[weights_]);
  context[last_speed_] = pace_.Speed(context);
}

Branch Blend::InputBranch(const Context& context, const Branch& branch, size_t input) const {
  const Weights& weights = context[weights_];
  return branch.Weighted(weights.Of(input), input == weights.heaviest);
}

void Blend::OnStart(Context& context, const Branch& branch, const StartOffset& offset) const {
  ReadExpressions(context);
  Branch inner = branch;
  SyncUpdate update;
  if (role_ == Role::kLeader) {
    update.to = context[position_] = group_->StartAt(offset);
    context[fresh_] = !offset.continues;
    group_->ForgetTwins(context);
    inner.sync = &update;
  }
  for (size_t input = 0; input < inputs_.size(); ++input) {
    inputs_[input]->Start(context, InputBranch(context, inner, input), offset);
  }
  if (role_ == Role::kLeader) WeighFollowers(context);
}

void Blend::GatherFollowers(Context& context, double weight) const {
  if (role_ != Role::kNested) return;
  ReadExpressions(context);
  GatherFromInputs(context, weight);
}

void Blend::GatherFromInputs(Context& context, double weight) const {
  const Weights& weights = context[weights_];
  for (size_t input = 0, next = 0; input < inputs_.size(); ++input) {
    const double share = next < weights.count && weights.inputs[next] == input ? weights.weights[next++] : 0;
    inputs_[input]->GatherFollowers(context, weight * share);
  }
}

std::span<const WeightedSpans> Blend::WeighFollowers(Context& context) const {
  std::vector<WeightedSpans>& followers = context.workspace().followers;
  followers.clear();
  GatherFromInputs(context, 1);
  group_->Normalize(followers);

  context[cycle_seconds_] = CycleSeconds(followers);
  context[last_speed_] = pace_.Fitted(context[last_speed_], context, *group_, followers);
  return followers;
}

SyncUpdate Blend::AdvancePosition(Context& context, const Branch& branch) const {
  const std::span<const WeightedSpans> followers = WeighFollowers(context);
  SyncUpdate update = group_->Advance(context[position_], branch.AtSpeed(context[last_speed_]).seconds, followers);
  update.is_first = std::exchange(context[fresh_], false);
  context[position_] = update.to;
  if (update.end_share > 0) context.events().NoteEnd(context.Origin(origins().first), update.end_share);
  if (!branch.dominant || !context.events().Delivers(branch)) group_->ForgetTwins(context);
  return update;
}

UpdateResult Blend::Advance(Context& context, const Branch& branch) const {
  if (role_ != Role::kNested) ReadExpressions(context);  // A nested blend has read them in GatherFollowers.
  if (may_flip_ && branch.weight > 0 && context[weights_].count > 1) context.workspace().arcs.may_flip = true;
  if (has_only_inert_inputs_) return {};
  const Weights& weights = context[weights_];
  if (weights.heaviest != weights.was_heaviest) {
    context.events().HandOver(context.Range(inputs_[weights.was_heaviest]->origins()),
                              context.Range(inputs_[weights.heaviest]->origins()));
  }

  const SyncUpdate update = role_ == Role::kLeader ? AdvancePosition(context, branch) : SyncUpdate();
  Branch inner = branch.AtSpeed(context[last_speed_]);
  if (role_ == Role::kLeader) inner.sync = &update;

  UpdateResult sum{.coverage = 0};
  for (size_t input = 0, next = 0; input < inputs_.size(); ++input) {
    const double weight = next < weights.count && weights.inputs[next] == input ? weights.weights[next++] : 0;
    const UpdateResult result = inputs_[input]->Advance(context, inner.Weighted(weight, input == weights.heaviest));
    sum = {sum.motion + result.motion * weight, sum.coverage + result.coverage * weight};
  }
  return sum;
}

double Blend::WriteRecipe(const Context& context, RecipeWriter recipe) const {
  const Weights& weights = context[weights_];
  std::array<double, 3> shares{};
  MixInputs mixed{};
  size_t poses = 0;
  double total = 0;
  for (size_t i = 0; i < weights.count; ++i) {
    const double coverage = inputs_[weights.inputs[i]]->WriteRecipe(context, recipe);
    mixed[poses] = weights.inputs[i];
    if (coverage > 0) total += shares[poses++] = NonZeroCoverage(weights.weights[i] * coverage);
  }
  if (poses == 2) recipe.Mix(shares[1] / total);
  if (poses == 3) {
    recipe.Argument(shares[1] / total);
    recipe.Write(Operation::Kind::kMixThree, shares[2] / total);
  }
  if (poses > 1) recipe.NoteMix(context.workspace().arcs, {context.Origin(origins().first), MixSite::kNode}, mixed);
  return std::min(total, 1.0);
}

Timing Blend::timing(const Context& context) const {
  Timing timing = role_ == Role::kLeader
                      ? group_->TimingAt(context[position_], context[cycle_seconds_], context.Origin(origins().first))
                      : inputs_[context[weights_].heaviest]->timing(context);
  timing.length = context[last_speed_] > 0 ? timing.length / context[last_speed_] : 0;
  return timing;
}

bool Blend::plays_once() const {
  return role_ == Role::kLeader ? group_->plays_once() : std::ranges::all_of(inputs_, &Node::plays_once);
}

void Blend::VisitInputs(Context& context, const Branch& branch, InputVisitor visit) const {
  for (size_t input = 0; input < inputs_.size(); ++input) {
    visit(*inputs_[input], context, InputBranch(context, branch, input));
  }
}

}  // namespace posecast::graph
