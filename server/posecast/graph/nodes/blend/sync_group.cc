#include "posecast/graph/nodes/blend/sync_group.h"

#include <algorithm>
#include <utility>

#include "posecast/diagnostics/names.h"
#include "posecast/v1/graph.pb.h"

namespace posecast::graph {
namespace {

// The node that the compiler wraps around one which has a `sync_group`. It makes that node's clips follow the group.
class SyncMember final : public Modifier {
 public:
  SyncMember(NodePointer node, std::shared_ptr<const NamedSyncGroup> group, const NodeCompiler& compiler)
      : Modifier(std::move(node)),
        group_(std::move(group)),
        first_span_(compiler.AddField<int64_t>("first_span", kAnyCount)),
        runs_until_(compiler.AddField<uint64_t>("runs_until", kAnyValue)),
        fresh_(compiler.AddField<bool>("fresh", kAnyFlag)) {
    compiler.KeepInReload(first_span_);
    compiler.KeepInReload(runs_until_);
    compiler.KeepInReload(fresh_);
    ++compiler.compilation().sync_members;
  }

  UpdateResult Advance(Context& context, const Branch& branch) const override {
    SyncUpdate update = group_->Update(context);
    update.is_first = std::exchange(context[fresh_], false);
    context[runs_until_] = context.tick() + 1;
    if (update.end_share > 0) context.events().NoteEnd(context.Origin(origins().first), update.end_share);
    group_->Weigh(context, input(), branch.weight);
    return input().Advance(context, branch.Following(update));
  }

  Timing timing(const Context& context) const override {
    SyncPosition position = group_->position(context);
    position.span -= context[first_span_];
    return group_->clips().TimingAt(position, group_->length(context), context.Origin(origins().first));
  }

  // The member's clips follow its group, and not a blend that the member is in.
  void GatherFollowers(Context& /*context*/, double /*weight*/) const override {}
  bool plays_once() const override { return group_->clips().plays_once(); }

 private:
  void OnStart(Context& context, const Branch& branch, const StartOffset& offset) const override {
    const SyncUpdate update{
        .to = group_->Join(context, offset, context[runs_until_] >= std::max<uint64_t>(context.tick(), 1))};
    context[first_span_] = plays_once() ? 0 : update.to.span - update.to.span % group_->clips().spans();
    context[fresh_] = group_->is_fresh(context) && !offset.continues;
    input().Start(context, branch.Following(update), offset);
    if (group_->is_fresh(context)) group_->Weigh(context, input(), branch.weight);
  }

  std::shared_ptr<const NamedSyncGroup> group_;
  Field<int64_t> first_span_;   // The first span of the loop that the member joined in. Its progress counts from there.
  Field<uint64_t> runs_until_;  // The tick after the last on which the member ran.
  Field<bool> fresh_;           // Whether its next advance is the first since the group started.
};

}  // namespace

NamedSyncGroup::NamedSyncGroup(const v1::SyncGroup& message, const NodeCompiler& compiler)
    : pace_(message, compiler), clock_(compiler.AddField<Clock>("clock", &Clock::IsValid)) {}

void NamedSyncGroup::Complete(const NodeCompiler& compiler) {
  clips_.Complete(compiler);
  if (clips_.size() > 0) pace_.CheckFor(clips_, compiler);
  weights_ = compiler.AddField<double>("weights", Within(0, kMaxNodes), clips_.size());
  if (clips_.size() == 0) return;
  compiler.KeepInReload(clock_, Digest().Add(clips_.spans()).Add(clips_.plays_once()).value());
  compiler.KeepInReload(weights_);
}

SyncPosition NamedSyncGroup::Join(Context& context, const StartOffset& offset, bool was_running) const {
  Clock& clock = context[clock_];
  const bool replays = clips_.plays_once() && (was_running || clock.to.span >= clips_.spans());
  if (replays || clock.runs_until == 0 || clock.runs_until < context.tick()) {
    clock = {clips_.StartAt(offset), clips_.StartAt(offset)};
    std::fill_n(&context[weights_], clips_.size(), 0);
    clips_.ForgetTwins(context);
  }
  clock.runs_until = context.tick() + 1;
  return clock.to;
}

SyncUpdate NamedSyncGroup::Update(Context& context) const {
  Clock& clock = context[clock_];
  // A member that was entered at a cut, where another state ended, plays only what remains of the tick.
  const double start = context.events().start();
  if (clock.updated_tick == context.tick()) {
    if (start == 0) return {clock.from, clock.to, false, clock.first_span_share};
    return {SyncPosition::At(clock.from.in_spans() + (clock.to.in_spans() - clock.from.in_spans()) * start), clock.to};
  }

  std::vector<WeightedSpans>& followers = context.workspace().followers;
  followers.clear();
  for (const ClipSpans* spans : clips_.followers()) {
    if (const double weight = std::exchange(context[weights_[spans->index()]], 0); weight > 0)
      followers.push_back({spans, weight});
  }
  clips_.Normalize(followers);

  const double speed = pace_.Fitted(pace_.Speed(context), context, clips_, followers);
  const SyncUpdate update = clips_.Advance(clock.to, context.seconds() * (1 - start) * speed, followers);
  clock = {update.from,    update.to,         update.first_span_share, speed > 0 ? CycleSeconds(followers) / speed : 0,
           context.tick(), context.tick() + 1};
  return update;
}

void NamedSyncGroup::Weigh(Context& context, const Node& member, double weight) const {
  std::vector<WeightedSpans>& followers = context.workspace().followers;
  followers.clear();
  member.GatherFollowers(context, weight);
  for (const WeightedSpans& follower : followers) context[weights_[follower.spans->index()]] += follower.weight;
}

void DeclareSyncGroups(const NodeCompiler& file) {
  for (const auto* entry : SortedByKey(file.scope().graph().message->sync_groups())) {
    file.file().sync_groups[entry->first] =
        std::make_shared<NamedSyncGroup>(entry->second, file.Part("sync_groups").Part(entry->first));
  }
}

void CompleteSyncGroups(const NodeCompiler& file) {
  for (const auto& [name, group] : file.file().sync_groups) group->Complete(file.Part("sync_groups").Part(name));
}

std::shared_ptr<NamedSyncGroup> FindSyncGroup(const std::string& name, const NodeCompiler& node) {
  const auto& groups = node.file().sync_groups;
  if (const auto found = groups.find(name); found != groups.end()) return found->second;
  node.Error(node["sync_group"], [&] { return NoSuch("sync group", name, groups, kKeyOf); });
  return nullptr;
}

NodePointer MakeSyncMember(NodePointer node, std::shared_ptr<const NamedSyncGroup> group,
                           const NodeCompiler& compiler) {
  return std::make_unique<SyncMember>(std::move(node), std::move(group), compiler);
}

}  // namespace posecast::graph
