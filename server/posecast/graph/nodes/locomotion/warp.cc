// The warp node, which bends root motion so that a character arrives at a target as a window ends.
#include <algorithm>
#include <optional>

#include "posecast/graph/nodes/kinds.h"
#include "posecast/graph/nodes/locomotion/warp_goal.h"
#include "posecast/rig/references.h"

namespace posecast::graph {
namespace {

// The stretch of a window that the dominant clip has crossed in one advance. Its times are unwrapped (see PlayedClip).
struct Pass {
  // Returns the share of the window's remaining error that this advance makes up. That follows the root's own speed,
  // so that the move keeps its rhythm. Where the root has nowhere left to go, it follows the time instead.
  double Share() const {
    constexpr double kShortestPath = 0.05;
    constexpr double kShortestRest = 0.001;
    if (is_over()) return 1;
    const double path_left = clip->PathBetween(start, window.end);
    if (path_left < kShortestRest || clip->PathBetween(window.start, window.end) < kShortestPath)
      return std::max(clip->to() - start, 0.0) / (window.end - start);
    return std::clamp(clip->PathBetween(start, clip->to()) / path_left, 0.0, 1.0);
  }
  // Returns the part of the whole window that this advance has crossed, by its path or its time, whichever is more.
  double Fraction() const {
    const double end = std::min(clip->to(), window.end);
    const double whole_path = clip->PathBetween(window.start, window.end);
    return std::max(whole_path > 0 ? clip->PathBetween(start, end) / whole_path : 0,
                    (end - start) / (window.end - window.start));
  }
  bool is_over() const { return window.end <= clip->to() + kTimeTolerance; }

  const PlayedClip* clip;
  PlayedClip::Window window;
  double start;  // Where the advance entered the window, or began inside it.
};

// Watches the clips under it for its window, and asks for the root motion there to be bent (see WarpRequest). Only the
// dominant clip's window counts, so a move that is interrupted stops warping at once.
class Warp final : public Modifier {
 public:
  Warp(const v1::WarpNode& message, size_t clips_before, const NodeCompiler& compiler)
      : Modifier(compiler.Input("pose", message.pose(), compiler.sync())),
        window_(Hash(message.window())),
        to_(compiler.Typed("to", ParameterType::kTarget, message.has_to(), message.to())),
        stop_short_(compiler.Number("stop_short", message.has_stop_short(), message.stop_short(), 0)),
        follows_(!message.has_follow() || message.follow()),
        rules_(message, compiler),
        state_(compiler.AddField<State>("window", &State::IsValid)) {
    compiler.KeepInReload(state_, window_);
    if (message.has_facing()) facing_ = compiler.Typed("facing", ParameterType::kVector, true, message.facing());
    if (message.has_socket()) socket_ = compiler.FindSocket("socket", message.socket());
    compiler.CheckWindow(compiler["window"], message.window(), clips_before);
  }

  UpdateResult Advance(Context& context, const Branch& branch) const override {
    Cells target{};
    Evaluate(to_, context, nullptr, target.data());
    WarpAim aim{.stop_short = Bounded(Number(stop_short_, context), 0, kMaxDistance)};
    if (facing_) aim.facing = Vector(*facing_, context);

    UpdateResult result;
    const std::span<const PlayedClip> played =
        context.workspace().clips.During([&] { result = input().Advance(context, branch); });
    const std::optional<Pass> pass = FindPass(played);
    State& state = context[state_];
    if (pass && (state.is_open == 0 || pass->window.start > pass->clip->from() + kTimeTolerance)) Open(context, *pass);
    if (pass && ReadTarget(context, target)) {
      aim.target = state.target;
      if (socket_ != nullptr) aim.socket = SocketAtEnd(context, *pass, played);
      WarpRequest request = rules_.Request(state.start, state.own, aim);
      request.remaining = Remaining(*pass, played).Scaled(context.scale());
      request.share = pass->Share();
      request.most = rules_.MostCorrection(state.own, pass->Fraction());
      context.workspace().warps.push_back(request);
    }
    if (!pass || pass->is_over()) state = {};
    return result;
  }

 private:
  // What the node remembers while its window is open. This is a field of the character's state.
  struct State {
    bool IsValid() const {
      const auto is_near = [](const glm::dvec3& point) { return glm::length(point) <= 4 * kMaxDistance; };
      return is_open == 0 || (is_near(start.position) && std::abs(glm::length(start.rotation) - 1) < 1e-6 &&
                              is_near(own.travel()) && std::isfinite(own.turn) && is_near(target));
    }

    Placement start{glm::dvec3(0.0), {0, 0, 0, 0}};  // Where the character was as the window opened.
    Motion own;                                      // The clip's own motion from there to the window's end, in metres.
    glm::dvec3 target{0.0};                          // The target in the world, if `has_target` is set.
    glm::dvec3 given{0.0};                           // The target's position as the expression last gave it.
    uint64_t teleports = 0;                          // The character's count of teleports as the window opened.
    uint32_t is_open = 0;
    uint32_t has_target = 0;
  };

  void OnStart(Context& context, const Branch& branch, const StartOffset& offset) const override {
    context[state_] = {};
    input().Start(context, branch, offset);
  }

  std::optional<Pass> FindPass(std::span<const PlayedClip> played) const {
    for (const PlayedClip& clip : played) {
      const std::optional<PlayedClip::Window> window =
          clip.is_dominant ? clip.FindWindow(window_, clip.from()) : std::nullopt;
      if (window) return Pass{&clip, *window, std::max(window->start, clip.from())};
    }
    return std::nullopt;
  }

  void Open(Context& context, const Pass& pass) const {
    State& state =
        context[state_] = {.start = context.placement(),
                           .own = pass.clip->MotionBetween(pass.start, pass.window.end).Scaled(context.scale()),
                           .teleports = context.teleports(),
                           .is_open = 1};
    Move(state.start, pass.clip->MotionBetween(pass.clip->from(), pass.start).Scaled(context.scale()));
  }

  // Updates the state's target from the expression's `cells`, and returns whether there is one. A point in character
  // space is put in the world whenever it changes, and then stays there. A teleport ends the warp.
  bool ReadTarget(Context& context, const Cells& cells) const {
    State& state = context[state_];
    if (state.teleports != context.teleports()) return false;
    if (state.has_target != 0 && !follows_) return true;
    const auto space = static_cast<Target::Space>(static_cast<int>(cells[3]));
    glm::dvec3 given;
    for (int axis = 0; axis < 3; ++axis) given[axis] = Bounded(cells[axis], -kMaxDistance, kMaxDistance);
    if (space == Target::Space::kWorld) {
      state.target = given;
    } else if (space == Target::Space::kCharacter && (state.has_target == 0 || given != state.given)) {
      state.target = context.placement().position + context.placement().rotation * given;
    }
    state.given = given;
    state.has_target = space == Target::Space::kWorld || space == Target::Space::kCharacter ? 1 : 0;
    return state.has_target != 0;
  }

  // Returns the motion that the clips have left in their windows, by their weights. A clip whose window outlasts the
  // dominant clip's counts only for as long as that one lasts.
  Motion Remaining(const Pass& pass, std::span<const PlayedClip> played) const {
    const Motion own = pass.clip->MotionBetween(pass.clip->to(), pass.window.end);
    const double left = (pass.window.end - pass.clip->to()) / (pass.window.end - pass.window.start);
    Motion sum;
    double total = 0;
    for (const PlayedClip& clip : played) {
      const std::optional<PlayedClip::Window> window = clip.FindWindow(window_, clip.from());
      if (!window) continue;
      const double end = std::min(window->end, clip.to() + left * (window->end - window->start));
      sum = sum + clip.MotionBetween(clip.to(), end) * clip.weight;
      total += clip.weight;
    }
    return total > pass.clip->weight ? sum * (1 / total) : own;
  }

  // Returns where the socket will be in character space as the window ends, in real metres. Until then, each clip is
  // taken to play on at its present rate.
  glm::dvec3 SocketAtEnd(const Context& context, const Pass& pass, std::span<const PlayedClip> played) const {
    const double advanced = pass.clip->to() - pass.clip->from();
    const double left = pass.window.end - kTimeTolerance - pass.clip->to();
    Workspace& workspace = context.workspace();
    input().WriteRecipe(context, workspace.NewRecipe(context.library(), false));
    for (const PlayedClip& clip : played) {
      const double rate = advanced > kTimeTolerance ? (clip.to() - clip.from()) / advanced : 1;
      for (Operation& operation : workspace.recipe) {
        if (operation.kind == Operation::Kind::kSample && operation.index == clip.index &&
            operation.library == clip.library)
          operation.value = static_cast<float>(clip.FileTime(clip.to() + rate * left));
      }
    }
    if (workspace.recipe.empty()) return glm::dvec3(0.0);
    workspace.exact.Run(context.program().rig->skeleton(), {workspace.recipe, workspace.libraries},
                        {&socket_->joint, 1});
    return workspace.exact.ModelMatrix(socket_->joint) * glm::dvec4(socket_->offset.translation, 1) * context.scale();
  }

  uint64_t window_;  // The id of the window's name.
  Expression to_;
  Expression stop_short_;
  std::optional<Expression> facing_;
  bool follows_;
  WarpRules rules_;
  const Socket* socket_ = nullptr;
  Field<State> state_;
};

}  // namespace

NodePointer CompileNode(const v1::WarpNode& message, const NodeCompiler& compiler) {
  return std::make_unique<Warp>(message, compiler.compilation().played_clips.size(), compiler);
}

}  // namespace posecast::graph
