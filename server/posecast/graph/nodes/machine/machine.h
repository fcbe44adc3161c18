// The machine node as it runs. machine_definition.h has its states and transitions.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "posecast/graph/nodes/machine/machine_definition.h"
#include "posecast/graph/runtime/resumption.h"

namespace posecast::graph {

// A state machine. It holds a short stack of states, each fading in over the mix of those before it. The newest is the
// active state.
class Machine final : public Node {
 public:
  // How a state is entered.
  struct Entrance {
    uint16_t state;       // An index in the definition's states.
    double duration = 0;  // The length of the fade, in seconds.
    StartOffset offset;
    Ease ease = Ease::kLinear;
    bool takes_motion = false;  // Whether the state has all the root motion from the start of its fade.
  };

  Machine(const v1::MachineNode& message, const NodeCompiler& compiler);

  const MachineDefinition& definition() const { return definition_; }
  const State& active_state(const Context& context) const { return definition_.states[fades(context).back().state]; }

  // Returns the active state, as the conditions of its transitions see it.
  SourceState source_state(const Context& context) const {
    const State& state = active_state(context);
    return {state.pose.get(), state.origins, fades(context).back().seconds};
  }
  // Describes the machine for game code. `prefix` is put before its name.
  MachineState Report(const Context& context, const std::string& prefix) const;

  // Returns the stack of states, oldest first, for another version of the machine to go on from after a reload.
  std::vector<Resumption::Fade> ListFades(const Context& context) const;

  // Leaves the active state for another, or for a fresh start of itself. This also revives a finished machine.
  void Switch(Context& context, const Branch& branch, const Entrance& entrance) const;

  UpdateResult Advance(Context& context, const Branch& branch) const override;
  double WriteRecipe(const Context& context, RecipeWriter recipe) const override;
  Timing timing(const Context& context) const override;
  void VisitInputs(Context& context, const Branch& branch, InputVisitor visit) const override;
  void VisitParts(const Context& context, const Branch& branch, PartVisitor visit) const override;
  bool CanRun(const Context& context) const override;
  const Machine* AsMachine() const override { return this; }

 private:
  // One state on the stack, as the character's state holds it.
  struct Fade {
    double seconds;  // The time since the state was entered.
    float duration;  // The length of its fade, in seconds.
    uint16_t state : 12;
    uint16_t ease : 3;
    uint16_t takes_motion : 1;
    uint16_t frozen : 15;   // The id of its frozen pose, once the state has been entered again; otherwise 0.
    uint16_t is_muted : 1;  // Whether it is a loop that was left at its end, and delivers no more events.

    // Returns its weight against all the states before it, while it is fading in.
    double share() const { return Eased(static_cast<Ease>(ease), seconds / duration); }
    bool IsValid(const MachineDefinition& machine) const {
      return seconds >= 0 && Within(0, kMaxSeconds)(duration) && state < machine.states.size() &&
             ease < kEaseKeywords.size();
    }
  };

  using FadeWeights = std::array<double, kMaxFades>;

  std::span<Fade> fades(Context& context) const { return {&context[fades_], context[fade_count_]}; }
  std::span<const Fade> fades(const Context& context) const { return {&context[fades_], context[fade_count_]}; }
  // The slow path of WriteRecipe, for more than one state.
  ABSL_ATTRIBUTE_NOINLINE double WriteFades(const Context& context, RecipeWriter recipe) const;
  // Computes the weight of each state on the stack: in the pose, or with `for_motion` in the root motion.
  static void Weigh(std::span<const Fade> fades, FadeWeights& weights, bool for_motion = false);
  // Returns the branch that a state's pose runs in.
  static Branch StateBranch(const Branch& branch, double weight, bool is_active);

  void OnStart(Context& context, const Branch& branch, const StartOffset& offset) const override;
  // Goes on with the states that the machine had before a reload. Returns false if the active one no longer exists.
  bool Resume(Context& context, const Branch& branch, std::span<const Resumption::Fade> before) const;
  // Starts the state's pose, and takes the latches of the transitions that leave it.
  void StartState(Context& context, const Branch& branch, const State& state, const StartOffset& offset) const;
  // Identifies the mix that fades a state in, for the arcs.
  MixSite SiteOf(const Context& context, const Fade& fade) const;
  // Returns the state of the first entry whose condition holds, or else the initial state.
  uint16_t ChooseFirstState(const Context& context) const;
  // Pushes a state on the stack and starts it. The stack must have room.
  void Enter(Context& context, const Branch& branch, const Entrance& entrance) const;
  // Fires the exit events of the active state and of the machines inside it, and ends its windows.
  void Leave(Context& context, const Branch& branch) const;
  // Prepares the stack for `state` to fade in. It freezes the state's earlier use if that is still fading out, and
  // drops the lightest state if the stack is full.
  void MakeRoomFor(Context& context, const Branch& branch, uint16_t state) const;
  // Removes `count` states from the stack, starting at index `first`, and ends their windows.
  void Drop(Context& context, size_t first, size_t count) const;
  // Moves the fades on, and drops the states that are now fully covered. Returns whether the active state's fade has
  // just completed.
  bool MoveFades(Context& context, double seconds) const;
  // The slow path of Advance, for a machine that is fading, or whose state has early transitions or repeating events.
  ABSL_ATTRIBUTE_NOINLINE UpdateResult AdvanceInFull(Context& context, const Branch& branch) const;
  // Advances the fades and every state on the stack, without taking any transition.
  UpdateResult AdvanceStates(Context& context, const Branch& branch) const;
  // Tries the active state's transitions from index `first` on, and returns the one to take, or null. With `is_early`,
  // it tries only those that may be taken before the advance.
  const Transition* FindTransition(const Context& context, const Branch& branch, size_t first, bool is_early) const;
  // Takes the tick's transition after the states have advanced. Returns `result`, with what the target adds to it.
  ABSL_ATTRIBUTE_NOINLINE UpdateResult TakeAfterAdvance(Context& context, const Branch& branch,
                                                        const Transition& transition, UpdateResult result) const;
  // A cut is where a state that plays once ends, and is left for that reason without a fade. If the transition makes a
  // cut, this returns the fraction of the advance at which the state ended.
  std::optional<double> CutFraction(const Context& context, const Branch& branch, const Transition& transition) const;
  // Takes a transition, and uses up its triggers. `fraction` says when in the advance that happens.
  void Take(Context& context, const Branch& branch, const Transition& transition, double fraction) const;
  // If the transition leaves a loop at its end, this makes sure that game code gets no events of the next loop.
  void EndLoop(Context& context, const Branch& branch, const Transition& transition, const Timing& source) const;

  size_t pose_sources_before_;  // The size of the PoseSources before the states were compiled.
  MachineDefinition definition_;
  bool may_flip_;  // Whether two of its states can be half a turn apart.
  Field<uint8_t> fade_count_;
  Field<bool> finished_;  // Whether the machine is nested, and has taken a transition to "exit".
  Field<Fade> fades_;     // The stack, oldest first. It has room for kMaxFades.
};

}  // namespace posecast::graph
