// The `speed`, `duration` and `ground_speed` members that clips, blends and sync groups have in common.
#pragma once

#include <algorithm>

#include "posecast/graph/compile/node_compiler.h"

namespace posecast::graph {

// Computes the playback speed of a clip, a synced blend or a sync group. That is its `speed`, scaled if necessary so
// that it takes a given `duration` or travels at a given `ground_speed`.
class Pace {
 public:
  // Which target the speed is scaled to meet, if any.
  enum class Fit : uint8_t { kNone, kDuration, kGroundSpeed };

  template <typename Message>
  Pace(const Message& message, const NodeCompiler& compiler)
      : speed_(compiler.Number("speed", message.has_speed(), message.speed(), 1)) {
    if (!message.has_duration() && !message.has_ground_speed()) return;
    fit_ = message.has_duration() ? Fit::kDuration : Fit::kGroundSpeed;
    wanted_ = compiler.Number(key(), true, message.has_duration() ? message.duration() : message.ground_speed(), {});
  }

  Fit fit() const { return fit_; }
  // Returns the name in the graph file of the member that fit() stands for.
  std::string_view key() const { return fit_ == Fit::kDuration ? "duration" : "ground_speed"; }

  // Warns if the node has a `duration` or `ground_speed`. Call it for a node that follows another's position.
  void WarnIfOverridden(const NodeCompiler& compiler) const {
    if (fit_ != Fit::kNone)
      compiler.diagnostics().Warning(compiler[key()],
                                     "sync overrides this; give it to the blend or the sync group that this follows");
  }

  // Gives advice if the node has a `speed`. Call it for a clip that follows another's position. The speed is often
  // meant for when the clip is played alone, so this is not a warning.
  void AdviseIfOverridden(const NodeCompiler& compiler) const {
    if (speed_.form != Expression::Form::kConstant || speed_.constant != 1)
      compiler.diagnostics().Advise(compiler["speed"],
                                    "sync overrides this; give it to the blend or the sync group that this follows");
  }

  // Reports an error if there is a `ground_speed`, and none of `clips` travels any distance.
  void CheckFor(const SyncGroup& clips, const NodeCompiler& compiler) const {
    const auto covers_ground = [](const ClipSpans* follower) { return follower->clip().ground_speed > 0.0; };
    if (fit_ != Fit::kGroundSpeed || std::ranges::any_of(clips.followers(), covers_ground)) return;
    compiler.Error(compiler[key()],
                   "no clip here covers ground; give them 'root_motion' or a 'ground_speed' in the rig");
  }

  // Evaluates the `speed` expression, clamped to [0, kMaxSpeed].
  double Speed(const Context& context) const { return Bounded(Number(speed_, context), 0, kMaxSpeed); }

  // Scales `speed` to meet the `duration` or `ground_speed`, for a clip that normally travels `metres` in `seconds`.
  // With a `ground_speed`, a clip that travels no distance keeps `speed`.
  double Fitted(double speed, const Context& context, double seconds, double metres) const {
    if (fit_ == Fit::kNone) return speed;
    const double wanted = std::max(Number(wanted_, context), 0.0);
    if (fit_ == Fit::kDuration) return Bounded(speed * seconds / wanted, 0, kMaxSpeed);
    return metres > 0 ? Bounded(speed * wanted * seconds / (metres * context.scale()), 0, kMaxSpeed) : speed;
  }

  // Scales `speed` to meet the `duration` or `ground_speed`, for `group` with its clips weighted as in `followers`.
  double Fitted(double speed, const Context& context, const SyncGroup& group,
                std::span<const WeightedSpans> followers) const {
    if (fit_ == Fit::kNone) return speed;
    const double seconds = CycleSeconds(followers);
    if (fit_ == Fit::kDuration) return Fitted(speed, context, seconds, 0);
    // Clips that go opposite ways can cancel to nothing. To make up for that, they play at most this many times as
    // fast.
    constexpr double kMaxSpeedUp = 4;
    const double least_metres =
        std::min(CycleMetres(followers), Number(wanted_, context) * seconds / (kMaxSpeedUp * context.scale()));
    return Fitted(speed, context, seconds, std::max(group.NetMetres(followers), least_metres));
  }

 private:
  Expression speed_;
  Fit fit_ = Fit::kNone;
  Expression wanted_;  // The `duration` or the `ground_speed`.
};

}  // namespace posecast::graph
