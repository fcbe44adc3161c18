// The machine node as it runs. machine_definition.h has its states and transitions.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "posecast/graph/inertia/coasting.h"
#include "posecast/graph/nodes/machine/machine_definition.h"
#include "posecast/graph/runtime/resumption.h"

namespace posecast::graph {

// A state machine. It holds a short stack of states, each fading in over the mix of those before it. The newest is the
// active state.
class Machine final : public Node {
 public:
  // The arguments for entering a state: which state, where it starts playing, and how it fades in.
  struct Entrance {
    uint16_t state;       // An index in the definition's states.
    double duration = 0;  // The length of the fade, in seconds.
    StartOffset offset;
    Ease ease = Ease::kLinear;
    bool takes_motion = false;  // Whether the state has all the root motion from the start of its fade.
    bool is_inertial = false;   // Whether all the states so far stop running, and coast through the fade.
    std::optional<CoastingSource::Ending> ending;  // Set if the state that is left has ended during this tick.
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

  // Returns the stack of states, oldest first, for another version of the machine to resume from after a reload.
  std::vector<Resumption::Fade> ListFades(const Context& context) const;

  // Exits the active state and enters `entrance.state`, which may be the same state. A machine that had finished runs
  // again.
  void Switch(Context& context, const Branch& branch, const Entrance& entrance) const;

  UpdateResult Advance(Context& context, const Branch& branch) const override;
  double WriteRecipe(const Context& context, RecipeWriter recipe) const override;
  Timing timing(const Context& context) const override;
  void VisitInputs(Context& context, const Branch& branch, InputVisitor visit) const override;
  void VisitParts(const Context& context, const Branch& branch, PartVisitor visit) const override;
  bool IsStateConsistent(const Context& context) const override;
  const Machine* AsMachine() const override { return this; }

 private:
  // One state on the stack, as the character's state holds it.
  struct Fade {
    double seconds;  // The time since the state was entered, or since it began to coast.
    float duration;  // The length of its fade, in seconds.
    uint16_t state : 12;
    uint16_t ease : 3;
    uint16_t takes_motion : 1;
    uint16_t frozen : 15;   // The id of its frozen pose, once the state has stopped running; otherwise 0.
    uint16_t is_muted : 1;  // Whether it is a loop that was left at its end, and delivers no more events.

    // Returns the state's weight against the mix of all older states. It is valid only while the state is fading in.
    double share() const { return Eased(static_cast<Ease>(ease), seconds / duration); }
    bool IsValid(const MachineDefinition& machine) const {
      return seconds >= 0 && Within(0, kMaxSeconds)(duration) && state < machine.states.size() &&
             ease < kEaseKeywords.size();
    }
  };

  // One weight for each state on the stack.
  using FadeWeights = std::array<double, kMaxFades>;

  // Returns the stack of states, oldest first.
  std::span<Fade> fades(Context& context) const { return {&context[fades_], context[fade_count_]}; }
  std::span<const Fade> fades(const Context& context) const { return {&context[fades_], context[fade_count_]}; }
  // The slow path of WriteRecipe, for more than one state.
  ABSL_ATTRIBUTE_NOINLINE double WriteFades(const Context& context, RecipeWriter recipe) const;
  // Computes the weight of each state on the stack: in the pose, or with `for_motion` in the root motion.
  static void Weigh(std::span<const Fade> fades, FadeWeights& weights, bool for_motion = false);
  // Returns the branch that a state's pose runs in.
  static Branch StateBranch(const Branch& branch, double weight, bool is_active);

  void OnStart(Context& context, const Branch& branch, const StartOffset& offset) const override;
  // Restores the stack of states from `before`, which the machine had before a reload. Returns false if the active one
  // no longer exists.
  bool Resume(Context& context, const Branch& branch, std::span<const Resumption::Fade> before) const;
  // Starts the state's pose, and captures the values of the latch() calls in the conditions of its transitions.
  void StartState(Context& context, const Branch& branch, const State& state, const StartOffset& offset) const;
  // Returns the id by which arc tracking (see arcs.h) knows the mix that fades this state in.
  MixSite SiteOf(const Context& context, const Fade& fade) const;
  // Returns the state of the first entry whose condition holds, or else the initial state.
  uint16_t ChooseFirstState(const Context& context) const;
  // Pushes a state on the stack and starts it. The stack must have room.
  void Enter(Context& context, const Branch& branch, const Entrance& entrance) const;
  // Fires the exit events of the active state and of the machines inside it, and ends its windows.
  void Leave(Context& context, const Branch& branch) const;
  // Prepares the stack for `state` to fade in. If `state` is still fading out from an earlier visit, this freezes that
  // visit's pose, and if the stack is full, it drops the state with the least weight.
  void MakeRoomFor(Context& context, const Branch& branch, uint16_t state) const;
  // Replaces the whole stack with one frozen pose that coasts. Returns false if the character has no room for that.
  bool Coast(Context& context, const Branch& branch, const Entrance& entrance) const;
  // Removes `count` states from the stack, starting at index `first`, and ends their windows.
  void Drop(Context& context, size_t first, size_t count) const;
  // Advances the fades by `seconds`, and drops the states that newer ones now hide completely. Returns whether the
  // active state's fade has just completed.
  bool AdvanceFades(Context& context, double seconds) const;
  // The slow path of Advance, for a machine that is fading, or whose state has early transitions or repeating events.
  ABSL_ATTRIBUTE_NOINLINE UpdateResult AdvanceInFull(Context& context, const Branch& branch) const;
  // Advances the fades and every state on the stack, without taking any transition.
  UpdateResult AdvanceStates(Context& context, const Branch& branch) const;
  // Tries the active state's transitions from index `first` on, and returns the one to take, or null. With `is_early`,
  // it tries only those that may be taken before the advance.
  const Transition* FindTransition(const Context& context, const Branch& branch, size_t first, bool is_early) const;
  // Takes `transition` after the states have advanced. `result` is what that advance gave, and is returned unchanged
  // unless the transition is a cut (see CutFraction). After a cut, the target state plays the rest of the tick, and its
  // motion and coverage are combined into the result.
  ABSL_ATTRIBUTE_NOINLINE UpdateResult TakeAfterAdvance(Context& context, const Branch& branch,
                                                        const Transition& transition, UpdateResult result) const;
  // Returns the fraction of the advance at which `transition` makes a cut, or nothing if it makes none. A *cut* is a
  // transition without a fade, caused by a non-looping state reaching its end.
  std::optional<double> CutFraction(const Context& context, const Branch& branch, const Transition& transition) const;
  // Takes a transition, and consumes its triggers. `fraction` says when in the advance that happens, and `motion` is
  // the root motion of that advance.
  void Take(Context& context, const Branch& branch, const Transition& transition, double fraction,
            const Motion& motion = {}) const;
  // Suppresses the events of the active state's next loop, if `transition` exits the state at the end of a loop.
  // `source` is the state's timing.
  void SuppressNextLoopEvents(Context& context, const Branch& branch, const Transition& transition,
                              const Timing& source) const;

  size_t pose_sources_before_;  // The size of the PoseSources before the states were compiled.
  MachineDefinition definition_;
  bool may_flip_;  // Whether a joint can be half a turn apart in two states. See arcs.h.
  Field<uint8_t> fade_count_;
  Field<bool> finished_;  // Whether the machine is nested, and has taken a transition to "exit".
  Field<Fade> fades_;     // The stack, oldest first. It has room for kMaxFades.
};

}  // namespace posecast::graph
