// The slot node, to which game code can attach another graph while a character runs.
#pragma once

#include "posecast/graph/runtime/dissolve.h"

namespace posecast::graph {

// Plays the graph that game code has attached, or else its fallback. The attached graph is a program of its own, whose
// fields come after the main program's in the block of memory that holds the character's state.
class SlotNode final : public Node {
 public:
  SlotNode(size_t index, OriginRange inside, NodePointer fallback, Field<DissolveClock> dissolve)
      : index_(index), inside_(inside), fallback_(std::move(fallback)), dissolve_(dissolve) {}

  // Returns the range of origins (node numbers) of the slot and its contents. This differs from Node::origins() when
  // the slot is the root of a group, because that range then covers the group too.
  OriginRange inside() const { return inside_; }
  // Starts the graph or fallback that the slot now holds, fading in as `dissolve` says.
  void Restart(Context& context, const Branch& branch, const StartOffset& offset, const DissolveClock& dissolve) const;

  UpdateResult Advance(Context& context, const Branch& branch) const override;
  double WriteRecipe(const Context& context, RecipeWriter recipe) const override;
  Timing timing(const Context& context) const override;
  void VisitInputs(Context& context, const Branch& branch, InputVisitor visit) const override;
  bool IsStateConsistent(const Context& context) const override { return dissolve_.IsStateConsistent(context); }

 private:
  void OnStart(Context& context, const Branch& branch, const StartOffset& offset) const override {
    Restart(context, branch, offset, {});
  }
  // Returns the context of the attached graph. The slot must be filled.
  Context Enter(const Context& context) const { return context.Enter(index_, inside_.first); }
  // Copies the inherited parameters into the attached graph, and returns that graph's context.
  Context PassDown(const Context& context, const Attachment& attached) const;

  size_t index_;  // An index in Program::slots.
  OriginRange inside_;
  NodePointer fallback_;
  Dissolve dissolve_;
};

}  // namespace posecast::graph
