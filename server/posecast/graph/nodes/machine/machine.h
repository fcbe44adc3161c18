#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "posecast/graph/nodes/machine/machine_definition.h"
#include "posecast/graph/runtime/resumption.h"

namespace posecast::graph {

// A state machine. It holds a short stack of states, each fading in over the mix of those before it; the newest is
// the active one.
class Machine final : public Node {
 public:
  // How a state is entered.
  struct Entrance {
    uint16_t state;
    double duration = 0;
    Offset offset;
    Ease ease = Ease::kLinear;
    bool takes_motion = false;
  };

  Machine(const v1::MachineNode& message, const NodeCompiler& compiler);

  const MachineDefinition& definition() const { return definition_; }
  const State& active_state(const Context& context) const { return definition_.states[fades(context).back().state]; }

  SourceState source_state(const Context& context) const {
    const State& state = active_state(context);
    return {state.pose.get(), state.origins, fades(context).back().seconds};
  }
  // `prefix` comes before its name.
  MachineState Report(const Context& context, const std::string& prefix) const;

  // Its states, oldest first, for another version of the machine to go on from.
  std::vector<Resumption::Fade> ListFades(const Context& context) const;

  // Leaves the active state for another, or for a fresh start of itself. This also revives a finished machine.
  void Switch(Context& context, const Branch& branch, const Entrance& entrance) const;

  Advanced Advance(Context& context, const Branch& branch) const override;
  double WriteRecipe(const Context& context, RecipeWriter recipe) const override;
  Timing timing(const Context& context) const override;
  void VisitInputs(Context& context, const Branch& branch, InputVisitor visit) const override;
  void VisitParts(const Context& context, const Branch& branch, PartVisitor visit) const override;
  bool CanRun(const Context& context) const override;
  const Machine* AsMachine() const override { return this; }

 private:
  struct Fade {
    double seconds;  // Since the state was entered.
    float duration;
    uint16_t state : 12;
    uint16_t ease : 3;
    uint16_t takes_motion : 1;
    uint16_t frozen : 15;   // Its id in the frozen poses, once the state has been entered again; else 0.
    uint16_t is_muted : 1;  // It is a loop that was left at its end.

    double share() const { return Eased(static_cast<Ease>(ease), seconds / duration); }
    bool IsSound(const MachineDefinition& machine) const {
      return seconds >= 0 && Within(0, kMaxSeconds)(duration) && state < machine.states.size() &&
             ease < kEaseKeywords.size();
    }
  };

  using FadeWeights = std::array<double, kMaxFades>;

  std::span<Fade> fades(Context& context) const { return {&context[fades_], context[fade_count_]}; }
  std::span<const Fade> fades(const Context& context) const { return {&context[fades_], context[fade_count_]}; }
  ABSL_ATTRIBUTE_NOINLINE double DescribeFades(const Context& context, RecipeWriter recipe) const;
  static void Weigh(std::span<const Fade> fades, FadeWeights& weights, bool for_motion = false);
  static Branch StateBranch(const Branch& branch, double weight, bool is_active);

  void OnStart(Context& context, const Branch& branch, const Offset& offset) const override;
  // Goes on with the states that it had before a reload. Returns false if the active one is gone.
  bool Resume(Context& context, const Branch& branch, std::span<const Resumption::Fade> before) const;
  void StartState(Context& context, const Branch& branch, const State& state, const Offset& offset) const;
  MixSite SiteOf(const Context& context, const Fade& fade) const;
  uint16_t ChooseFirstState(const Context& context) const;
  void Enter(Context& context, const Branch& branch, const Entrance& entrance) const;
  void Leave(Context& context, const Branch& branch) const;
  void MakeRoomFor(Context& context, const Branch& branch, uint16_t state) const;
  void Drop(Context& context, size_t first, size_t count) const;
  bool MoveFades(Context& context, double seconds) const;
  ABSL_ATTRIBUTE_NOINLINE Advanced AdvanceInFull(Context& context, const Branch& branch) const;
  Advanced AdvanceStates(Context& context, const Branch& branch) const;
  // Tries the ways out from the `first`, and returns the one to take, or null.
  const Transition* FindTransition(const Context& context, const Branch& branch, size_t first, bool is_early) const;
  // Takes the tick's transition after the states have advanced. Returns `advanced`, with what the target adds to it.
  ABSL_ATTRIBUTE_NOINLINE Advanced MoveOn(Context& context, const Branch& branch, const Transition& transition,
                                          Advanced advanced) const;
  // A seam is where a state that plays once ends, and is left for that reason without a fade. If the transition is at
  // one, this returns the fraction of the advance at which the state ended.
  std::optional<double> SeamOf(const Context& context, const Branch& branch, const Transition& transition) const;
  // `fraction` says when in the advance it is taken.
  void Take(Context& context, const Branch& branch, const Transition& transition, double fraction) const;
  // If the transition leaves a loop at its end, this sees to it that game code hears nothing of the loop after.
  void EndLoop(Context& context, const Branch& branch, const Transition& transition, const Timing& source) const;

  size_t pose_sources_before_;
  MachineDefinition definition_;
  bool may_flip_;  // Whether two of its states can be half a turn apart.
  Field<uint8_t> fade_count_;
  Field<bool> finished_;
  Field<Fade> fades_;
};

}  // namespace posecast::graph
