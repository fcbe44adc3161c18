#include <cmath>
#include <utility>

#include "posecast/graph/nodes/kinds.h"

namespace posecast::graph {
namespace {

// A clip that keeps its own time. Its playhead runs in the direction of play, and is never rounded while it loops,
// so it does not drift.
class FreeClip final : public Node {
 public:
  FreeClip(const ClipPlayer& player, bool loops, Expression speed, Expression reverse, const NodeCompiler& compiler)
      : player_(player),
        duration_(player.clip->duration()),
        loops_(loops && duration_ > kTimeTolerance),
        speed_(speed),
        reverse_(reverse),
        playhead_(compiler.AddField<double>("playhead")),
        laps_(compiler.AddField<double>("laps")),
        last_speed_(compiler.AddField<double>("speed")),
        reversed_(compiler.AddField<bool>("reversed")),
        fresh_(compiler.AddField<bool>("fresh")) {}

  Advanced Advance(Context& context, const Branch& branch) const override {
    const double speed = ReadSpeed(context);
    if (Holds(reverse_, context) != context[reversed_]) TurnRound(context);

    Sweep sweep{.from = context[playhead_], .loops = loops_, .reversed = context[reversed_]};
    sweep.is_first = std::exchange(context[fresh_], false);
    sweep.wraps = MoveTo(context, sweep.from + std::min(branch.seconds * speed, kMaxLoopsInTick * duration_));
    sweep.to = context[playhead_];
    return {player_.Play(context, branch, sweep)};
  }

  double Describe(const Context& context, RecipeWriter recipe) const override {
    const double playhead = std::max(context[playhead_], 0.0);
    recipe.Sample(player_.index, context[reversed_] ? duration_ - playhead : playhead);
    return 1;
  }

  Timing timing(const Context& context) const override {
    if (duration_ <= kTimeTolerance) return {};
    const double progress = context[laps_] + context[playhead_] / duration_;
    const double speed = context[last_speed_];
    const double tolerance = kTimeTolerance / duration_;
    return {progress, speed > 0 ? duration_ / speed : 0, progress >= 1 - tolerance, tolerance};
  }

 private:
  void OnStart(Context& context, const Branch& /*branch*/, double offset) const override {
    ReadSpeed(context);
    context[reversed_] = Holds(reverse_, context);
    context[fresh_] = true;
    context[laps_] = loops_ ? std::floor(offset) : 0;
    MoveTo(context, (offset - context[laps_]) * duration_);
  }

  double ReadSpeed(Context& context) const {
    return context[last_speed_] = Bounded(Number(speed_, context), 0, kMaxSpeed);
  }

  // Returns how many seams lie on the way.
  int64_t MoveTo(Context& context, double time) const {
    int64_t wraps = 0;
    for (; loops_ && time >= duration_ - kTimeTolerance; time -= duration_) ++wraps;
    context[playhead_] = time >= duration_ - kTimeTolerance ? duration_ : time;
    context[laps_] += static_cast<double>(wraps);
    return wraps;
  }

  void TurnRound(Context& context) const {
    const double before = context[playhead_];
    context[reversed_] = !context[reversed_];
    // A loop's progress is the time that it has played, which turning does not change.
    if (loops_) context[laps_] += (2 * before - duration_) / duration_;
    MoveTo(context, duration_ - before);
  }

  ClipPlayer player_;
  double duration_;
  bool loops_;
  Expression speed_;
  Expression reverse_;
  Field<double> playhead_;
  Field<double> laps_;  // Progress, less the playhead's share of the clip.
  Field<double> last_speed_;
  Field<bool> reversed_;
  Field<bool> fresh_;
};

// A clip whose time is its synced blend's.
class FollowingClip final : public Node {
 public:
  FollowingClip(const ClipPlayer& player, bool loops, const NodeCompiler& compiler)
      : player_(player), spans_(*player.clip, loops), time_(compiler.AddField<double>("playhead")) {
    compiler.sync()->Add(spans_);
  }

  Advanced Advance(Context& context, const Branch& branch) const override {
    const LoopTime to = spans_.TimeAt(branch.sync->to);
    context[time_] = to.time;
    if (branch.weight == 0 && !branch.dominant) return {};
    const LoopTime from = spans_.TimeAt(branch.sync->from);
    return {player_.Play(context, branch,
                         {from.time, to.time, to.loop - from.loop, spans_.loops(), false, branch.sync->is_first})};
  }

  double Describe(const Context& context, RecipeWriter recipe) const override {
    recipe.Sample(player_.index, std::max(context[time_], 0.0));
    return 1;
  }

  void GatherFollowers(Context& context, double weight) const override {
    if (weight > 0) context.workspace().followers.push_back({&spans_, weight});
  }

 private:
  void OnStart(Context& context, const Branch& branch, double /*offset*/) const override {
    context[time_] = spans_.TimeAt(branch.sync->to).time;
  }

  ClipPlayer player_;
  Spans spans_;
  Field<double> time_;
};

}  // namespace

NodePointer CompileNode(const v1::ClipNode& message, const NodeCompiler& compiler) {
  const std::optional<ClipPlayer> player = compiler.FindClip("name", message.name());
  const bool loops = !message.has_loop() || message.loop();
  const Expression speed = compiler.Number("speed", message.has_speed(), message.speed(), 1);
  const Expression reverse = compiler.Condition("reverse", message.has_reverse(), message.reverse(), false);
  if (!player) return MakeRest();
  if (compiler.sync() != nullptr) return std::make_unique<FollowingClip>(*player, loops, compiler);
  return std::make_unique<FreeClip>(*player, loops, speed, reverse, compiler);
}

}  // namespace posecast::graph
