#include <fmt/core.h>

#include "posecast/graph/nodes/kinds.h"

namespace posecast::graph {
namespace {

// Plays the graph that game code has attached, or else its fallback. The attached graph is a program of its own,
// whose fields are in the tail of the character's block.
class SlotNode final : public Node {
 public:
  SlotNode(size_t index, uint32_t origin, NodePointer fallback)
      : index_(index), origin_(origin), fallback_(std::move(fallback)) {}

  Advanced Advance(Context& context, const Branch& branch) const override {
    const Attachment* attached = context.attachment(index_);
    if (attached == nullptr) return fallback_->Advance(context, branch);
    Context inner = PassDown(context, *attached);
    const Advanced advanced = attached->program->root->Advance(inner, branch);
    PassUpUsedTriggers(context, *attached, inner);
    return advanced;
  }

  double Describe(const Context& context, RecipeWriter recipe) const override {
    if (context.attachment(index_) == nullptr) return fallback_->Describe(context, recipe);
    const Context inner = context.Enter(index_, origin_);
    return inner.program().root->Describe(inner, recipe.InLibrary(inner.library()));
  }

  Timing timing(const Context& context) const override {
    if (context.attachment(index_) == nullptr) return fallback_->timing(context);
    const Context inner = context.Enter(index_, origin_);
    return inner.program().root->timing(inner);
  }

  void VisitInputs(Context& context, const Branch& branch, InputVisitor visit) const override {
    if (context.attachment(index_) == nullptr) return visit(*fallback_, context, branch);
    Context inner = context.Enter(index_, origin_);
    visit(*inner.program().root, inner, branch);
  }

 private:
  void OnStart(Context& context, const Branch& branch, double offset) const override {
    const Attachment* attached = context.attachment(index_);
    if (attached == nullptr) return fallback_->Start(context, branch, offset);
    Context inner = PassDown(context, *attached);
    attached->program->root->Start(inner, branch, offset);
  }

  Context PassDown(const Context& context, const Attachment& attached) const {
    Context inner = context.Enter(index_, origin_);
    for (const auto& [parameter, from] : attached.inherited) {
      Evaluate(from->expression, context, nullptr, &inner[parameter->cells]);
    }
    return inner;
  }

  static void PassUpUsedTriggers(Context& context, const Attachment& attached, const Context& inner) {
    for (const auto& [parameter, from] : attached.inherited) {
      if (parameter->trigger < 0 || inner[attached.program->triggers[parameter->trigger].age] != Trigger::kForever)
        continue;
      context[context.program().triggers[from->triggers.front()].age] = Trigger::kForever;
    }
  }

  size_t index_;
  uint32_t origin_;
  NodePointer fallback_;
};

}  // namespace

NodePointer CompileNode(const v1::SlotNode& message, const NodeCompiler& compiler) {
  compiler.scope().ClaimName("child graph or slot", message.name(), compiler["name"]);
  NodePointer fallback = message.has_fallback() ? compiler.Input("fallback", message.fallback(), nullptr) : MakeRest();
  // Game code can address only the main graph's slots, so a child's always plays its fallback.
  if (compiler.scope().parent() != nullptr) return fallback;

  std::vector<Slot>& slots = compiler.program().slots;
  if (slots.size() == kMaxSlots) {
    compiler.Error(compiler.source(), fmt::format("this graph has more than the limit of {} slots", kMaxSlots));
  }
  auto node = std::make_unique<SlotNode>(slots.size(), compiler.origin(), std::move(fallback));
  slots.push_back({message.name(), node.get(), message.inherit(), compiler.AddField<uint64_t>("attached")});
  return node;
}

}  // namespace posecast::graph
