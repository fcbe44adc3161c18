// The clip node. It compiles to one of four classes, depending on what drives the clip's time: FreeClip, DrivenClip,
// MatchedClip or FollowingClip.
#include <cmath>
#include <optional>

#include <fmt/format.h>

#include "posecast/base/assert.h"
#include "posecast/diagnostics/names.h"
#include "posecast/graph/clips/clip_clock.h"
#include "posecast/graph/clips/distance_match.h"
#include "posecast/graph/nodes/blend/pace.h"
#include "posecast/graph/nodes/kinds.h"
#include "posecast/rig/references.h"

namespace posecast::graph {
namespace {

// The base of all four classes, which samples the clip's pose, events and root motion.
class PlayingClip : public Node {
 protected:
  PlayingClip(const ClipPlayer& player, Expression motion_scale) : player_(player), motion_scale_(motion_scale) {}

  const ClipPlayer& player() const { return player_; }
  ClipPlayer& player() { return player_; }

  // Samples the events and curves along `sweep`, which is the playhead's movement in one advance. Returns the sweep's
  // root motion, multiplied by `motion_scale`.
  UpdateResult Play(const Context& context, const Branch& branch, const Sweep& sweep) const {
    if (player_.clip->root.empty()) return {player_.Play(context, branch, sweep)};
    const double scale = ReadMotionScale(context);
    const Motion motion = player_.Play(context, branch, sweep) * scale;
    if (ClipWatch& watch = context.workspace().clips; watch.is_on() && branch.moves) watch.last().motion_scale = scale;
    return {motion};
  }

  double ReadMotionScale(const Context& context) const {
    return Bounded(Number(motion_scale_, context), -kMaxSpeed, kMaxSpeed);
  }

  // Writes the clip's pose at `time`, and returns its coverage.
  double Sample(RecipeWriter recipe, double time) const {
    recipe.Sample(player_.index, player_.ToFileTime(time));
    return 1;
  }

  // Returns the playhead to report for `time`, converted to the time that the clip's file uses.
  Playhead PlayheadAt(double time) const { return {player_.clip, player_.ToFileTime(time)}; }

  // Registers a conversion of `field`, which holds a time in the clip, for loading old snapshots. Those snapshots
  // measure a loop's time from 0, rather than from the clip's first key.
  void UpgradeTime(Field<double> field, const NodeCompiler& compiler) const {
    compiler.program().upgrades.emplace_back([this, field](std::byte* fields) {
      if (player_.clip->skipped > 0) field.In(fields) = std::max(field.In(fields) - player_.clip->skipped, 0.0);
    });
  }

 private:
  ClipPlayer player_;
  Expression motion_scale_;
};

// The base of the clips that have a clock of their own.
class ClockedClip : public PlayingClip {
 public:
  double WriteRecipe(const Context& context, RecipeWriter recipe) const final { return Sample(recipe, Time(context)); }
  Playhead playhead(const Context& context) const final { return PlayheadAt(Time(context)); }

 protected:
  ClockedClip(const ClipPlayer& player, Expression motion_scale, bool loops, const NodeCompiler& compiler)
      : PlayingClip(player, motion_scale),
        length_(*player.clip, loops),
        clock_(
            compiler.AddField<ClipClock>("clock", [this](const ClipClock& clock) { return clock.IsValid(length_); })) {
    if (length_.loops && !player.clip->markers.empty()) spans_ = ClipSpans::Alone(*player.clip);
    compiler.KeepInReload(clock_, Digest().AddText(player.clip->name).Add(length_.duration).Add(length_.loops).value());
    if (const double skipped = player.clip->skipped; skipped > 0) {
      compiler.program().upgrades.emplace_back(
          [this, skipped](std::byte* fields) { clock_.In(fields).Skip(length_, skipped); });
    }
  }

  const ClipLength& length() const { return length_; }
  ClipClock& clock(Context& context) const { return context[clock_]; }
  const ClipClock& clock(const Context& context) const { return context[clock_]; }

  // Returns the clip's timing, given that it is playing at `speed`.
  Timing TimingAt(double speed, const Context& context) const {
    const ClipClock& own = context[clock_];
    Timing timing = own.timing(length_, speed, context.Origin(player().origin));
    const LoopTime at{std::max<int64_t>(std::llround(own.laps()), 0), own.time(length_)};
    if (length_.duration > kTimeTolerance) timing.phase = static_cast<double>(at.loop) + at.time / length_.duration;
    if (spans_) timing.position = spans_->PositionOf(at);
    timing.reversed = own.reversed();
    return timing;
  }

  // Converts `offset` to the progress to start at. A clip that continues another clip's phase lines up with that clip's
  // sync markers, if both have markers.
  double ProgressAt(const StartOffset& offset, bool reversed) const {
    if (!offset.continues || offset.resumes) return offset.progress;

    const double share = offset.position && spans_
                             ? std::max(spans_->TimeAt(SyncPosition::At(*offset.position)).time, 0.0) / length_.duration
                             : offset.progress;
    return reversed && share > 0 ? 1 - share : share;
  }

 private:
  // Returns the time in the clip whose pose is shown.
  virtual double Time(const Context& context) const { return context[clock_].time(length_); }

  ClipLength length_;
  Field<ClipClock> clock_;
  std::optional<ClipSpans> spans_;  // Set if the clip loops and has sync markers.
};

// A clip that plays by itself, at its own pace.
class FreeClip final : public ClockedClip {
 public:
  FreeClip(const ClipPlayer& player, Expression motion_scale, bool loops, const Pace& pace, Expression reverse,
           const NodeCompiler& compiler)
      : ClockedClip(player, motion_scale, loops, compiler),
        pace_(pace),
        metres_(player.clip->LoopMetres()),
        reverse_(reverse),
        last_speed_(compiler.AddField<double>("speed", kAnySpeed)) {}

  UpdateResult Advance(Context& context, const Branch& branch) const override {
    const double seconds = branch.seconds * ReadSpeed(context);
    const bool reversed = Holds(reverse_, context);
    if (!reversed && clock(context).TryAdvanceQuietly(length(), seconds, player(), context)) return {};
    return AdvanceInFull(context, branch, seconds, reversed);
  }

  Timing timing(const Context& context) const override { return TimingAt(context[last_speed_], context); }
  bool IsShortOf(const Context& context, double progress) const override {
    return clock(context).IsShortOf(length(), progress);
  }
  bool plays_once() const override { return !length().loops && length().duration > kTimeTolerance; }

 private:
  void OnStart(Context& context, const Branch& /*branch*/, const StartOffset& offset) const override {
    ReadSpeed(context);
    const bool reversed = Holds(reverse_, context);
    clock(context).Start(length(), ProgressAt(offset, reversed), reversed, !offset.continues);
  }

  // The slow path of Advance, for a tick on which the clip wraps, ends, is reversed, or has something to sample.
  ABSL_ATTRIBUTE_NOINLINE UpdateResult AdvanceInFull(Context& context, const Branch& branch, double seconds,
                                                     bool reversed) const {
    clock(context).SetDirection(length(), reversed);
    const Sweep sweep = clock(context).Advance(length(), seconds);
    if (sweep.knee_distance > 0) context.events().NoteEnd(context.Origin(player().origin), sweep.knee_fraction);
    return Play(context, branch, sweep);
  }

  // Evaluates the clip's playback speed, stores it in `last_speed_`, and returns it.
  double ReadSpeed(Context& context) const {
    return context[last_speed_] = pace_.Fitted(pace_.Speed(context), context, length().duration, metres_);
  }

  Pace pace_;
  double metres_;  // The distance that one loop travels.
  Expression reverse_;
  Field<double> last_speed_;  // The playback speed, as last evaluated.
};

// A clip whose playhead goes where the expression `time` says. In a loop it goes the shorter way round, so that a time
// which wraps does not run it backwards.
class DrivenClip final : public ClockedClip {
 public:
  DrivenClip(const ClipPlayer& player, Expression motion_scale, bool loops, Expression time,
             const NodeCompiler& compiler)
      : ClockedClip(player, motion_scale, loops, compiler),
        time_(time),
        shown_time_(compiler.AddField<double>("time", Within(0, length().duration))) {
    if (player.clip->skipped > 0) UpgradeTime(shown_time_, compiler);
  }

  UpdateResult Advance(Context& context, const Branch& branch) const override {
    ClipClock& own = clock(context);
    double distance = ReadTime(context) - own.time(length());
    if (length().loops) distance = std::remainder(distance, length().duration);
    if (std::abs(distance) < kTimeTolerance) {
      distance = 0;
    } else {
      own.SetDirection(length(), distance < 0);
    }
    return Play(context, branch, own.Advance(length(), std::abs(distance)));
  }

  // The progress is the playhead's position as a fraction of the clip, regardless of the direction of play.
  Timing timing(const Context& context) const override {
    Timing timing = TimingAt(1, context);
    if (timing.length > 0) timing.progress = context[shown_time_] / length().duration;
    timing.finished = timing.HasReached(1);
    return timing;
  }

 private:
  void OnStart(Context& context, const Branch& /*branch*/, const StartOffset& /*offset*/) const override {
    const double time = ReadTime(context);
    clock(context).Start(length(), length().duration > 0 ? time / length().duration : 0, false);
  }

  // The shown time is stored separately, because the clock treats a loop's two ends as the same time although their
  // poses may differ.
  double Time(const Context& context) const override { return context[shown_time_]; }

  // Evaluates `time`, wraps or clamps it to the clip, stores the result in `shown_time_`, and returns it.
  double ReadTime(Context& context) const {
    const double time = Bounded(Number(time_, context), -kMaxDistance, kMaxDistance) - player().clip->skipped;
    const double duration = length().duration;
    const bool wraps = length().loops && (time < -kTimeTolerance || time > duration + kTimeTolerance);
    return context[shown_time_] =
               std::clamp(wraps ? time - duration * std::floor(time / duration) : time, 0.0, duration);
  }

  Expression time_;
  Field<double> shown_time_;
};

// A clip that plays once, and whose playhead keeps its root at the distance from a mark that an expression gives.
class MatchedClip final : public ClockedClip {
 public:
  MatchedClip(const ClipPlayer& player, Expression motion_scale, const v1::ClipNode& message,
              const NodeCompiler& compiler)
      : ClockedClip(player, motion_scale, false, compiler),
        sign_(message.has_distance_to() ? -1 : 1),
        distance_(message.has_distance_to() ? compiler.Number("distance_to", true, message.distance_to(), {})
                                            : compiler.Number("distance_from", true, message.distance_from(), {})),
        match_(*player.clip, FindMark(*player.clip, message, compiler),
               message.has_distance_to() && !message.has_mark()) {}

  UpdateResult Advance(Context& context, const Branch& branch) const override {
    const double time = clock(context).time(length());
    const double next = match_.Advance(time, branch.seconds, ReadMetres(context));
    const Sweep sweep = clock(context).Advance(length(), branch.seconds > 0 ? next - time : 0);
    return Play(context, branch, sweep);
  }

  Timing timing(const Context& context) const override { return TimingAt(1, context); }
  bool plays_once() const override { return true; }

 private:
  // Returns the time of the event that the node's `mark` names, or else the default.
  static double FindMark(const RigClip& clip, const v1::ClipNode& message, const NodeCompiler& compiler) {
    if (!message.has_mark()) return message.has_distance_to() ? DistanceMatch::RestTime(clip) : 0;
    const auto name_of = [](const ClipEvent& event) { return event.type.name; };
    const auto found = std::ranges::find(clip.events, message.mark(), name_of);
    if (found != clip.events.end()) return found->time;
    compiler.Error(compiler["mark"], NoSuch("event", message.mark(), clip.events, name_of));
    return 0;
  }

  void OnStart(Context& context, const Branch& /*branch*/, const StartOffset& offset) const override {
    const double start =
        std::clamp(offset.continues && !offset.resumes ? 0 : offset.progress, 0.0, 1.0) * length().duration;
    const double time = match_.Advance(start, 0, ReadMetres(context));
    clock(context).Start(length(), length().duration > 0 ? time / length().duration : 0, false);
  }

  // Returns how far past the mark the root is to be, in the clip's own metres.
  double ReadMetres(const Context& context) const {
    constexpr double kLeastScale = 1e-6;
    const double scale = std::max(std::abs(ReadMotionScale(context)), kLeastScale) * context.scale();
    return sign_ * Bounded(Number(distance_, context), -kMaxDistance, kMaxDistance) / scale;
  }

  double sign_;  // -1 if the expression counts down to the mark.
  Expression distance_;
  DistanceMatch match_;
};

// A clip that has no clock of its own, and follows the position of a synced blend, layer or sync group.
class FollowingClip final : public PlayingClip {
 public:
  FollowingClip(const ClipPlayer& player, Expression motion_scale, bool loops, const NodeCompiler& compiler)
      : PlayingClip(player, motion_scale),
        spans_(*player.clip, compiler.AsLoop(*player.clip), loops),
        time_(compiler.AddField<double>("playhead",
                                        Within(-2 * kTimeTolerance, player.clip->duration() + kTimeTolerance))) {
    compiler.sync()->Add(spans_, this->player(), compiler.compilation().event_channel);
    if (player.clip->loop_start > 0) UpgradeTime(time_, compiler);
  }

  UpdateResult Advance(Context& context, const Branch& branch) const override {
    POSECAST_ASSERT(branch.sync != nullptr);
    const SyncUpdate& update = *branch.sync;
    const LoopTime to = spans_.TimeAt(update.to);
    context[time_] = to.time;
    if (branch.weight == 0 && !branch.dominant) return {};

    const LoopTime from = spans_.TimeAt(update.from);
    if (from.loop == to.loop && player().IsQuiet(context, from.time, to.time)) return {};
    return PlayBetween(context, branch, from, to);
  }

  double WriteRecipe(const Context& context, RecipeWriter recipe) const override {
    return Sample(recipe, std::max(context[time_], 0.0));
  }
  Playhead playhead(const Context& context) const override { return PlayheadAt(std::max(context[time_], 0.0)); }

  void GatherFollowers(Context& context, double weight) const override {
    if (weight > 0) Append(context.workspace().followers, {&spans_, weight});
  }

 private:
  void OnStart(Context& context, const Branch& branch, const StartOffset& /*offset*/) const override {
    POSECAST_ASSERT(branch.sync != nullptr);
    context[time_] = spans_.TimeAt(branch.sync->to).time;
  }

  // The slow path of Advance, for a tick on which the clip wraps or has something to sample.
  ABSL_ATTRIBUTE_NOINLINE UpdateResult PlayBetween(const Context& context, const Branch& branch, LoopTime from,
                                                   LoopTime to) const {
    const SyncUpdate& update = *branch.sync;
    const double first_span =
        update.first_span_share > 0 ? (1 - update.from.fraction) * spans_.Length(update.from.span) : 0;
    const int64_t wraps = std::min(to.loop - from.loop, static_cast<int64_t>(kMaxLoopsInTick));
    return Play(context, branch,
                {from.time, to.time, wraps, spans_.loops(), false, update.is_first, first_span, update.first_span_share,
                 DistanceToNextLoop(update, from), from.loop});
  }

  // Returns the clip time, in seconds, from `from` until the sync group's next loop begins, or infinity if the update
  // cannot get that far.
  double DistanceToNextLoop(const SyncUpdate& update, LoopTime from) const {
    constexpr double kNever = std::numeric_limits<double>::infinity();
    if (!spans_.loops() || (update.to.span == update.from.span && update.to.fraction < 0.99)) return kNever;
    const LoopTime next = spans_.TimeAt({(update.from.span / spans_.group_spans() + 1) * spans_.group_spans(), 0});
    const double distance =
        static_cast<double>(next.loop - from.loop) * spans_.clip().duration() + next.time - from.time;
    return distance > kTimeTolerance ? distance : kNever;
  }

  ClipSpans spans_;     // Maps the sync group's position to a time in this clip.
  Field<double> time_;  // The playhead's time in the clip, in seconds.
};

// Adds the clip to the program. If the node has graph events of its own, they are added to a copy of the clip, which
// shares its keys.
ClipPlayer WithEvents(const RigClip& clip, const v1::ClipNode& message, const NodeCompiler& compiler) {
  if (message.events().empty()) return compiler.AddClip(clip);
  if (clip.events.size() + message.events_size() > kMaxEventsInClip) {
    compiler.Error(compiler["events"],
                   fmt::format("with these, the clip has more than the limit of {} events", kMaxEventsInClip));
    return compiler.AddClip(clip);
  }
  compiler.compilation().size += clip.events.size() + message.events_size();
  RigClip& copy = compiler.program().own_clips.emplace_back(clip);
  for (int i = 0; i < message.events_size(); ++i) {
    const v1::ClipNode::Event& event = message.events(i);
    const Source where = compiler["events"][i];
    if (event.name().empty() || !event.has_time()) compiler.Error(where, "an event needs a 'name' and a 'time'");
    const double time = ReadClipTime(event.time(), "time", where, clip, compiler.diagnostics());
    const double end = event.has_end() ? ReadClipTime(event.end(), "end", where, clip, compiler.diagnostics()) : time;
    EventType type(EventKind::kGraph, event.name(), clip.name);
    type.cause = event.has_end() ? EventType::Cause::kTag : EventType::Cause::kTimed;
    copy.AddEvent(std::move(type), time, end);
  }
  return compiler.AddClip(copy);
}

// Reports the fields that do not go with a clip whose playhead an expression drives. `key` is that expression's.
void CheckDriven(std::string_view key, const v1::ClipNode& message, const NodeCompiler& compiler) {
  if (message.has_speed() || message.has_reverse())
    compiler.Error(compiler[key], fmt::format("a clip that is driven by '{}' has no 'speed' or 'reverse'", key));
}

// Compiles a clip that has a `distance_to` or a `distance_from`.
NodePointer CompileMatched(const ClipPlayer& player, Expression motion_scale, const v1::ClipNode& message,
                           const NodeCompiler& compiler) {
  const std::string_view key = message.has_distance_to() ? "distance_to" : "distance_from";
  CheckDriven(key, message, compiler);
  if (message.loop()) compiler.Error(compiler["loop"], fmt::format("a clip that is driven by '{}' plays once", key));
  if (!player.clip->root.empty()) return std::make_unique<MatchedClip>(player, motion_scale, message, compiler);
  compiler.Error(compiler[key],
                 fmt::format("clip {} covers no ground; give it 'root_motion' in the rig", Quoted(player.clip->name)));
  return MakeRest();
}

}  // namespace

NodePointer CompileNode(const v1::ClipNode& message, const NodeCompiler& compiler) {
  const RigClip* clip = compiler.FindClip("name", message.name());
  const bool loops = message.has_loop() ? message.loop() : !message.has_time();
  const Pace pace(message, compiler);
  const Expression reverse = compiler.Bool("reverse", message.has_reverse(), message.reverse(), false);
  const Expression time = compiler.Number("time", message.has_time(), message.time(), 0);
  const Expression motion_scale =
      compiler.Number("motion_scale", message.has_motion_scale(), message.motion_scale(), 1);
  if (clip == nullptr) {
    compiler.compilation().played_clips.push_back(nullptr);
    return MakeRest();
  }

  if (message.has_ground_speed() && !(clip->ground_speed > 0.0)) {
    compiler.Error(compiler["ground_speed"],
                   fmt::format("clip {} covers no ground; give it 'root_motion' or a 'ground_speed' in the rig",
                               Quoted(clip->name)));
  }
  if (message.has_time()) CheckDriven("time", message, compiler);
  ClipPlayer player = WithEvents(*clip, message, compiler);
  compiler.compilation().played_clips.push_back(player.clip);
  for (const ClipEvent& event : player.clip->events) {
    if (event.type.kind >= EventKind::kGraph)
      compiler.compilation().event_order.AddSampler(event.type.id, player.origin);
  }
  for (const FloatCurve& curve : clip->curves) compiler.compilation().event_order.AddSampler(curve.id, player.origin);

  if (message.has_distance_to() || message.has_distance_from())
    return CompileMatched(player, motion_scale, message, compiler);
  if (message.has_mark()) compiler.Error(compiler["mark"], "'mark' needs a 'distance_to' or a 'distance_from'");
  if (compiler.sync() != nullptr && !message.has_time()) {
    pace.WarnIfOverridden(compiler);
    pace.AdviseIfOverridden(compiler);
    if (reverse.form != Expression::Form::kConstant || reverse.constant != 0) {
      compiler.diagnostics().Advise(compiler["reverse"],
                                    "sync overrides this, and plays the clip forwards; turn 'sync' off to reverse it");
    }
    return std::make_unique<FollowingClip>(player, motion_scale, loops, compiler);
  }
  if (loops) player.clip = &compiler.AsLoop(*player.clip);
  if (message.has_time()) return std::make_unique<DrivenClip>(player, motion_scale, loops, time, compiler);
  return std::make_unique<FreeClip>(player, motion_scale, loops, pace, reverse, compiler);
}

}  // namespace posecast::graph
