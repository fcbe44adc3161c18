#pragma once

#include "posecast/graph/runtime/dissolve.h"

namespace posecast::graph {

// Plays the graph that game code has attached, or else its fallback. The attached graph is a program of its own,
// whose fields are in the tail of the character's block.
class SlotNode final : public Node {
 public:
  SlotNode(size_t index, Origins inside, NodePointer fallback, Field<DissolveClock> dissolve)
      : index_(index), inside_(inside), fallback_(std::move(fallback)), dissolve_(dissolve) {}

  // Its own numbers, without those of the nodes that it stands for.
  Origins inside() const { return inside_; }
  // Starts what it now holds.
  void Restart(Context& context, const Branch& branch, const Offset& offset, const DissolveClock& dissolve) const;

  Advanced Advance(Context& context, const Branch& branch) const override;
  double WriteRecipe(const Context& context, RecipeWriter recipe) const override;
  Timing timing(const Context& context) const override;
  void VisitInputs(Context& context, const Branch& branch, InputVisitor visit) const override;
  bool CanRun(const Context& context) const override { return dissolve_.CanRun(context); }

 private:
  void OnStart(Context& context, const Branch& branch, const Offset& offset) const override {
    Restart(context, branch, offset, {});
  }
  Context Enter(const Context& context) const { return context.Enter(index_, inside_.first); }
  Context PassDown(const Context& context, const Attachment& attached) const;

  size_t index_;
  Origins inside_;
  NodePointer fallback_;
  Dissolve dissolve_;
};

}  // namespace posecast::graph
