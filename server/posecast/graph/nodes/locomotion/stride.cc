// The stride node, which fits a gait to a velocity by stride warping and orientation warping.
#include <algorithm>
#include <numbers>
#include <vector>

#include "posecast/diagnostics/names.h"
#include "posecast/graph/nodes/kinds.h"
#include "posecast/graph/nodes/locomotion/legs.h"
#include "posecast/pose/portable_math.h"
#include "posecast/rig/references.h"

namespace posecast::graph {
namespace {

// Compares the velocity that its clips have with the one that is wanted. It turns the lower body by the angle between
// them, and multiplies the length of each step by the ratio of their speeds. Root motion changes to match.
class Stride final : public Procedural {
 public:
  Stride(const v1::StrideNode& message, size_t clips_before, const NodeCompiler& compiler)
      : Procedural(message, compiler),
        legs_(message, compiler),
        velocity_(compiler.Typed("velocity", ParameterType::kVector, message.has_velocity(), message.velocity())),
        min_scale_(compiler.Setting("min_scale", message.has_min_scale(), message.min_scale(), 0.5)),
        max_scale_(compiler.Setting("max_scale", message.has_max_scale(), message.max_scale(), 1.5)),
        max_turn_(glm::radians(compiler.Setting("max_turn", message.has_max_turn(), message.max_turn(), 90))),
        gait_(compiler.AddField<Gait>("gait", &Gait::IsValid)) {
    compiler.KeepInReload(gait_);
    if (min_scale_ > 1 || max_scale_ < 1 || max_scale_ > kMaxScale)
      compiler.Error(compiler.source(),
                     fmt::format("'min_scale' must be at most 1, and 'max_scale' from 1 to {}", kMaxScale));
    for (int i = 0; i < std::min(message.spine_size(), kMaxChain); ++i) {
      const std::optional<int> joint =
          FindJoint(compiler.rig(), message.spine(i), compiler["spine"][i], compiler.diagnostics());
      if (joint) compiler.CheckBelow("spine", *joint, legs_.hips());
      for (size_t leg = 0; joint && leg < legs_.size(); ++leg) {
        if (*joint == legs_[leg].limb.upper || compiler.rig().skeleton().IsAbove(legs_[leg].limb.upper, *joint))
          compiler.Error(compiler["spine"][i], fmt::format("{} is part of a leg", Quoted(message.spine(i))));
      }
      spine_.push_back(static_cast<uint16_t>(joint.value_or(0)));
    }
    const auto may_travel = [](const RigClip* clip) { return clip == nullptr || clip->ground_speed > 0.0; };
    if (std::ranges::none_of(std::span(compiler.compilation().played_clips).subspan(clips_before), may_travel))
      compiler.Error(compiler["pose"],
                     "no clip here covers ground; give them 'root_motion' or a 'ground_speed' in the rig");
  }

  UpdateResult Advance(Context& context, const Branch& branch) const override {
    const glm::dvec2 wanted = WantedVelocity(context);
    UpdateResult result;
    const std::span<const PlayedClip> played =
        context.workspace().clips.During([&] { result = Procedural::Advance(context, branch); });
    Gait& gait = context[gait_];
    if (branch.weight > 0 && branch.seconds > 0) {
      const glm::dvec2 own = TravelOf(played) / (branch.weight * branch.seconds);
      Follow(gait, Fit(own, wanted, gait), branch.seconds);
    }
    const Motion turned = result.motion.Turned(gait.turn * weight(context));
    const double scale = 1 + gait.stretch * weight(context);
    result.motion = {turned.x * scale, turned.z * scale, turned.turn, turned.y};
    return result;
  }

 private:
  // How the gait is changed. This is a field of the character's state.
  struct Gait {
    bool IsValid() const { return std::abs(turn) <= 4 && std::abs(stretch) <= kMaxScale && std::abs(own_yaw) <= 4; }

    double turn;       // The turn of the lower body, in radians.
    double stretch;    // The factor on the length of a step, less 1.
    double own_yaw;    // The direction in which the clips travel.
    uint64_t has_run;  // 0 until the node's first advance.
  };

  // Returns how far the clips have carried the character, as x and z, by their weights.
  static glm::dvec2 TravelOf(std::span<const PlayedClip> played) {
    glm::dvec2 travel(0.0);
    for (const PlayedClip& each : played) {
      const double metres = each.clip->ground_speed.value_or(0) * (each.to() - each.from());
      travel += each.clip->direction * (each.weight * (each.sweep.reversed ? -metres : metres));
    }
    return travel;
  }

  // Returns the change that gives clips whose velocity is `own` the velocity `wanted`. It dies away as the clips come
  // to a stand. So does its turn as `wanted` does, which then has no direction.
  Gait Fit(const glm::dvec2& own, const glm::dvec2& wanted, const Gait& last) const {
    constexpr double kSlowestSpeed = 0.2;
    const double speed = Bounded(glm::length(wanted), 0, kMaxCoordinate);
    const double share = std::min(glm::length(own) / kSlowestSpeed, 1.0);
    if (!(share > 0 && std::isfinite(glm::length(own)))) return {.own_yaw = last.own_yaw};
    const double own_yaw = portable::Atan2(own.x, own.y);
    const double turn = portable::Wrap(portable::Atan2(wanted.x, wanted.y) - own_yaw);
    return {Bounded(turn, -max_turn_, max_turn_) * std::min(share, speed / kSlowestSpeed),
            (std::clamp(speed / glm::length(own), min_scale_, max_scale_) - 1) * share, own_yaw};
  }

  // Moves `gait` towards `wanted` at a limited rate, so that a sudden change of velocity does not make the legs jump.
  static void Follow(Gait& gait, const Gait& wanted, double seconds) {
    constexpr double kTurnASecond = 3 * std::numbers::pi;
    constexpr double kStretchASecond = 4;
    const auto toward = [&](double from, double change, double rate) {
      return from + (gait.has_run != 0 ? std::clamp(change, -rate * seconds, rate * seconds) : change);
    };
    gait = {toward(gait.turn, wanted.turn - gait.turn, kTurnASecond),
            toward(gait.stretch, wanted.stretch - gait.stretch, kStretchASecond),
            portable::Wrap(toward(gait.own_yaw, portable::Wrap(wanted.own_yaw - gait.own_yaw), kTurnASecond)), 1};
  }

  // No clip has played yet, so the first pose is fitted to the velocity that the running clips are about to have.
  void AfterStart(Context& context, const Branch& /*branch*/) const override {
    glm::dvec2 own(0.0);
    VisitRunning(input(), context, {}, [&](const Node& node, Context& its_context, const Branch& branch) {
      const RigClip* clip = node.playhead(its_context).clip;
      if (clip == nullptr || !branch.moves) return;
      const Timing timing = node.timing(its_context);
      const double rate = timing.length > 0 ? clip->duration() / timing.length : 1;
      own += clip->direction * (branch.weight * clip->ground_speed.value_or(0) * (timing.reversed ? -rate : rate));
    });
    context[gait_] = Fit(own, WantedVelocity(context), {});
  }

  // Returns the x and z of the velocity that the gait is to have, at the rig's size.
  glm::dvec2 WantedVelocity(const Context& context) const {
    const glm::dvec3 wanted = Vector(velocity_, context) / context.scale();
    return {wanted.x, wanted.z};
  }

  void WriteChange(const Context& context, RecipeWriter recipe, double weight) const override {
    const Gait& gait = context[gait_];
    if (gait.turn == 0 && gait.stretch == 0) return;
    const double turn = gait.turn * weight;
    legs_.WriteHips(recipe);
    recipe.Argument(turn);
    recipe.Argument(gait.own_yaw + turn);
    for (size_t leg = 0; leg < legs_.size(); ++leg) legs_.WriteLeg(recipe, leg);
    recipe.Write(Operation::Kind::kStride, 1 + gait.stretch * weight, static_cast<uint16_t>(legs_.size()));
    for (const uint16_t joint : spine_) {
      recipe.Arguments({0, -glm::degrees(turn) / static_cast<double>(spine_.size()), 0}, Operation::kInModelSpace);
      recipe.Write(Operation::Kind::kRotate, 1, joint);
    }
  }

  Legs legs_;
  std::vector<uint16_t> spine_;
  Expression velocity_;
  double min_scale_;
  double max_scale_;
  double max_turn_;  // Radians.
  Field<Gait> gait_;
};

}  // namespace

NodePointer CompileNode(const v1::StrideNode& message, const NodeCompiler& compiler) {
  return std::make_unique<Stride>(message, compiler.compilation().played_clips.size(), compiler);
}

}  // namespace posecast::graph
