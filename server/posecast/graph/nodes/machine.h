#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "posecast/graph/nodes/machine_definition.h"

namespace posecast::graph {

// A state machine. It holds a short stack of states, each fading in over the mix of those before it; the newest is
// the active one.
class Machine final : public Node {
 public:
  Machine(const v1::MachineNode& message, const NodeCompiler& compiler);

  const MachineDefinition& definition() const { return definition_; }
  const State& active_state(const Context& context) const { return definition_.states[fades(context).back().state]; }

  // Leaves the active state for another, or for a fresh start of itself. This also revives a finished machine.
  void Switch(Context& context, const Branch& branch, uint16_t state, double duration, double offset) const;

  Advanced Advance(Context& context, const Branch& branch) const override;
  double Describe(const Context& context, RecipeWriter recipe) const override;
  Timing timing(const Context& context) const override;
  void VisitInputs(Context& context, const Branch& branch, InputVisitor visit) const override;
  const Machine* AsMachine() const override { return this; }

 private:
  struct Fade {
    double seconds;  // Since the state was entered.
    float duration;
    uint16_t state;
    uint16_t frozen;  // Its id in the frozen poses, once the state has been entered again; else 0.

    double share() const { return seconds / duration; }
  };

  using FadeWeights = std::array<double, kMaxFades>;

  std::span<Fade> fades(Context& context) const { return {&context[fades_], context[fade_count_]}; }
  std::span<const Fade> fades(const Context& context) const { return {&context[fades_], context[fade_count_]}; }
  static void Weigh(std::span<const Fade> fades, FadeWeights& weights);
  static Branch StateBranch(const Branch& branch, double weight, bool is_active);

  void OnStart(Context& context, const Branch& branch, double offset) const override;
  uint16_t ChooseFirstState(const Context& context) const;
  void Enter(Context& context, const Branch& branch, uint16_t state, double duration, double offset) const;
  void Leave(Context& context, const Branch& branch) const;
  void MakeRoomFor(Context& context, const Branch& branch, uint16_t state) const;
  void Drop(Context& context, size_t first, size_t count) const;
  bool MoveFades(Context& context, double seconds) const;
  void TakeTransition(Context& context, const Branch& branch) const;

  MachineDefinition definition_;
  Field<uint8_t> fade_count_;
  Field<bool> finished_;
  Field<Fade> fades_;
};

}  // namespace posecast::graph
