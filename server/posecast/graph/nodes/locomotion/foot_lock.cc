// The foot_lock node, which holds each foot in place in the world while it is on the ground.
#include <algorithm>
#include <array>
#include <vector>

#include "posecast/graph/nodes/kinds.h"
#include "posecast/graph/nodes/locomotion/legs.h"
#include "posecast/graph/runtime/easing.h"
#include "posecast/pose/portable_math.h"
#include "posecast/rig/references.h"

namespace posecast::graph {
namespace {

// The state of one foot. This is a field of the character's state.
struct FootState {
  enum class Phase : uint8_t { kFree, kHeld, kReleased };

  bool IsValid() const {
    return phase <= Phase::kReleased && glm::length(point) <= 4 * kMaxDistance && std::abs(yaw) <= 4 &&
           Within(0, kMaxSeconds)(seconds);
  }

  // A foot that is held has its place and heading in the world here. One that has been released has how far it then
  // was from the animation, in character space and at the rig's size.
  glm::dvec3 point{0.0};
  double yaw = 0;
  double seconds = 0;  // The time since the foot was released, or since its distance was last checked.
  Phase phase = Phase::kFree;
  uint8_t is_down = 0;    // Whether the last tick's clips had the foot on the ground.
  uint8_t is_forced = 0;  // Whether it was released for being too far away, and must finish before it is held again.
  std::array<uint8_t, 5> padding{};
};

// Returns the yaw of a character's rotation.
double YawOfRotation(const glm::dquat& rotation) {
  const glm::dvec3 ahead = rotation * glm::dvec3(0, 0, 1);
  return portable::Atan2(ahead.x, ahead.z);
}

// Holds feet over the ground, and leaves their height to the animation. A foot is taken and let go as a tick begins,
// from the pose and placement that the last tick ended with: only then is it known where the game has put the
// character.
class FootLock final : public Procedural {
 public:
  FootLock(const v1::FootLockNode& message, size_t clips_before, const NodeCompiler& compiler)
      : Procedural(message, compiler),
        legs_(message, compiler),
        release_seconds_(compiler.Setting("release", message.has_release(), message.release(), 0.2)),
        max_distance_(compiler.Setting("max_distance", message.has_max_distance(), message.max_distance(), 0.5)),
        max_turn_(glm::radians(compiler.Setting("max_turn", message.has_max_turn(), message.max_turn(), 60))),
        teleports_(compiler.AddField<uint64_t>("teleports", kAnyValue)) {
    compiler.KeepInReload(teleports_);
    feet_.reserve(legs_.size());
    for (size_t i = 0; i < legs_.size(); ++i) {
      const v1::FootLockNode::Foot& foot = message.feet(static_cast<int>(i));
      feet_.push_back(
          CompileFoot(foot, legs_[i], clips_before, compiler.Part("feet", static_cast<int>(i), foot.joint())));
    }
  }

  UpdateResult Advance(Context& context, const Branch& branch) const override {
    if (context[teleports_] != context.teleports()) Reset(context);
    for (size_t leg = 0; leg < feet_.size(); ++leg) Update(context, leg, branch.seconds);
    for (const Foot& foot : feet_) context[foot.state].is_down = Holds(foot.when, context) ? 1 : 0;

    UpdateResult result;
    const std::span<const PlayedClip> played =
        context.workspace().clips.During([&] { result = Procedural::Advance(context, branch); });
    for (const Foot& foot : feet_) context[foot.state].is_down |= IsDown(foot, played) ? 1 : 0;
    return result;
  }

 private:
  struct Foot {
    std::vector<uint64_t> windows;  // The ids of the windows during which the foot is down.
    Expression when;
    Field<FootState> state;
  };

  static Foot CompileFoot(const v1::FootLockNode::Foot& message, const Legs::Leg& leg, size_t clips_before,
                          const NodeCompiler& compiler) {
    Foot foot{{},
              compiler.Bool("when", message.has_when(), message.when(), false),
              compiler.AddField<FootState>("lock", &FootState::IsValid)};
    compiler.KeepInReload(foot.state);
    for (int i = 0; i < message.during_size(); ++i) {
      compiler.CheckWindow(compiler["during"][i], message.during(i), clips_before);
      foot.windows.push_back(Hash(message.during(i)));
    }
    if (!foot.windows.empty()) return foot;

    const Skeleton& skeleton = compiler.rig().skeleton();
    std::vector<glm::mat4> rest(skeleton.size());
    ToModelSpace(skeleton, skeleton.rest_pose(), rest);
    const bool is_left = !rest.empty() && rest[leg.limb.end][3].x > 0;
    const std::string down = is_left ? "left_down" : "right_down";
    if (!message.has_when()) compiler.CheckWindow(compiler.source(), down, clips_before);
    foot.windows = {Hash(down), Hash(is_left ? "right_passing" : "left_passing")};
    return foot;
  }

  // Returns whether most of the clips' weight has the foot on the ground.
  static bool IsDown(const Foot& foot, std::span<const PlayedClip> played) {
    double balance = 0;
    for (const PlayedClip& clip : played) {
      const auto is_open = [&](uint64_t name) { return clip.FindWindow(name, clip.to()).has_value(); };
      balance += std::ranges::any_of(foot.windows, is_open) ? clip.weight : -clip.weight;
    }
    return balance > 0;
  }

  // Takes or lets go of one foot, as the last tick's clips asked, and then moves its clock on.
  void Update(Context& context, size_t leg, double seconds) const {
    // Finding the animated foot takes far longer than the rest of a tick, so a held one is checked only this often.
    constexpr double kSecondsBetweenChecks = 0.1;
    using enum FootState::Phase;
    FootState& foot = context[feet_[leg].state];
    if (foot.phase == kReleased && foot.seconds >= release_seconds_) foot = {.is_down = foot.is_down};
    if (foot.phase == kHeld ? foot.is_down == 0 || foot.seconds >= kSecondsBetweenChecks
                            : foot.is_down != 0 && foot.is_forced == 0) {
      foot = foot.phase == kHeld ? Checked(context, leg, foot) : Held(context, leg, foot);
    }
    if (foot.phase != kFree) foot.seconds = std::min(foot.seconds + seconds, kMaxSeconds);
  }

  // Returns the state of a foot that is held from now on, where it was last shown.
  FootState Held(const Context& context, size_t leg, const FootState& foot) const {
    const Placement& placement = context.workspace().last_placement;
    const std::optional<glm::dvec4> animated = AnimatedFoot(context, leg);
    if (!animated) return foot;
    const glm::dvec4 shown = *animated + glm::dvec4(foot.point, foot.yaw) * ShareLeft(foot);
    return {placement.position + placement.rotation * (glm::dvec3(shown) * context.scale()),
            portable::Wrap(shown.w + YawOfRotation(placement.rotation)), 0, FootState::Phase::kHeld};
  }

  // Returns the state of a held foot: released if it has lifted or has been left too far behind, and otherwise held.
  FootState Checked(const Context& context, size_t leg, const FootState& foot) const {
    const std::optional<glm::dvec4> animated = AnimatedFoot(context, leg);
    if (!animated) return {};
    const glm::dvec4 away = InCharacterSpace(foot, context.workspace().last_placement, context.scale()) - *animated;
    const double distance = glm::length(glm::dvec2(away.x, away.z));
    const double turn = portable::Wrap(away.w);
    if (foot.is_down != 0 && distance <= max_distance_ && std::abs(turn) <= 2 * max_turn_)
      return {foot.point, foot.yaw, 0, foot.phase};
    return {.point = glm::dvec3(away.x, 0, away.z) * (distance > max_distance_ ? max_distance_ / distance : 1),
            .yaw = std::clamp(turn, -max_turn_, max_turn_),
            .phase = FootState::Phase::kReleased,
            .is_forced = foot.is_down};
  }

  // Returns the position of the foot's contact in the input's pose, and then its heading. Returns nothing if the input
  // has no usable pose.
  std::optional<glm::dvec4> AnimatedFoot(const Context& context, size_t leg) const {
    Workspace& workspace = context.workspace();
    if (input().WriteRecipe(context, workspace.NewRecipe(context.library(), true)) == 0) return std::nullopt;
    const int contact = legs_[leg].contact;
    workspace.exact.Run(context.program().rig->skeleton(), {workspace.recipe, workspace.libraries}, {&contact, 1});
    const glm::dvec4 foot(glm::dvec3(workspace.exact.ModelMatrix(contact)[3]),
                          workspace.exact.Heading(legs_[leg].limb.end));
    return glm::length(foot) <= kMaxDistance / kMaxCharacterScale ? std::optional(foot) : std::nullopt;
  }

  // Returns where a held foot is for a character at `placement`, at the rig's size, and then its heading.
  static glm::dvec4 InCharacterSpace(const FootState& foot, const Placement& placement, double scale) {
    return {glm::conjugate(placement.rotation) * (foot.point - placement.position) / scale,
            portable::Wrap(foot.yaw - YawOfRotation(placement.rotation))};
  }

  // Returns how much of its distance from the animation a foot that is not held still has, from 1 to 0.
  double ShareLeft(const FootState& foot) const {
    return foot.seconds < release_seconds_ ? 1 - Eased(Ease::kInOut, foot.seconds / release_seconds_) : 0;
  }

  void Reset(Context& context) const override {
    context[teleports_] = context.teleports();
    for (const Foot& foot : feet_) context[foot.state] = {};
  }

  void WriteChange(const Context& context, RecipeWriter recipe, double weight) const override {
    // The game may teleport the character after its graph has advanced.
    if (context[teleports_] != context.teleports()) return;
    legs_.WriteHips(recipe);
    recipe.Argument(max_distance_);
    recipe.Argument(max_turn_);
    for (size_t leg = 0; leg < feet_.size(); ++leg) {
      const FootState& foot = context[feet_[leg].state];
      const bool is_held = foot.phase == FootState::Phase::kHeld;
      const glm::dvec4 given = is_held ? InCharacterSpace(foot, context.placement(), context.scale())
                                       : glm::dvec4(foot.point, foot.yaw) * ShareLeft(foot);
      legs_.WriteLeg(recipe, leg, {given.x, given.z, given.w, is_held ? 1 : 0});
    }
    recipe.Write(Operation::Kind::kLockFeet, weight, static_cast<uint16_t>(feet_.size()));
  }

  Legs legs_;
  std::vector<Foot> feet_;  // One for each of `legs_`.
  double release_seconds_;
  double max_distance_;        // Metres, at the rig's size.
  double max_turn_;            // Radians.
  Field<uint64_t> teleports_;  // The character's count of teleports, as of the node's last advance.
};

}  // namespace

NodePointer CompileNode(const v1::FootLockNode& message, const NodeCompiler& compiler) {
  return std::make_unique<FootLock>(message, compiler.compilation().played_clips.size(), compiler);
}

}  // namespace posecast::graph
