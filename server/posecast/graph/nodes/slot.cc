#include "posecast/graph/nodes/slot.h"

#include <fmt/format.h>

#include "posecast/graph/nodes/kinds.h"

namespace posecast::graph {
namespace {

// Consumes each trigger of the main graph whose inherited copy was consumed in the attached graph.
void PassUpUsedTriggers(Context& context, const Attachment& attached, const Context& inner) {
  for (const auto& [parameter, from] : attached.inherited) {
    if (parameter->trigger < 0 || inner[attached.program->triggers[parameter->trigger].age] != Trigger::kForever)
      continue;
    context[context.program().triggers[from->uses.triggers.front()].age] = Trigger::kForever;
  }
}

}  // namespace

Context SlotNode::PassDown(const Context& context, const Attachment& attached) const {
  Context inner = Enter(context);
  for (const auto& [parameter, from] : attached.inherited) {
    Evaluate(from->expression, context, nullptr, &inner[parameter->cells]);
    if (parameter->trigger < 0) continue;
    const bool is_spent = context[context.program().triggers[from->uses.triggers.front()].age] == Trigger::kForever;
    if (is_spent) inner[attached.program->triggers[parameter->trigger].age] = Trigger::kForever;
  }
  return inner;
}

void SlotNode::Restart(Context& context, const Branch& branch, const StartOffset& offset,
                       const DissolveClock& dissolve) const {
  dissolve_.Set(context, dissolve);
  const Attachment* attached = context.attachment(index_);
  if (attached == nullptr) return fallback_->Start(context, branch, offset);
  Context inner = PassDown(context, *attached);
  attached->program->root->Start(inner, branch, offset);
}

UpdateResult SlotNode::Advance(Context& context, const Branch& branch) const {
  return dissolve_.Advance(context, branch, [&](const Branch& live) {
    const Attachment* attached = context.attachment(index_);
    if (attached == nullptr) return fallback_->Advance(context, live);
    Context inner = PassDown(context, *attached);
    const UpdateResult result = attached->program->root->Advance(inner, live);
    PassUpUsedTriggers(context, *attached, inner);
    return result;
  });
}

double SlotNode::WriteRecipe(const Context& context, RecipeWriter recipe) const {
  return dissolve_.WriteRecipe(context, recipe, [&] {
    if (context.attachment(index_) == nullptr) return fallback_->WriteRecipe(context, recipe);
    const Context inner = Enter(context);
    return inner.program().root->WriteRecipe(inner, recipe.InLibrary(inner.library()));
  });
}

Timing SlotNode::timing(const Context& context) const {
  if (context.attachment(index_) == nullptr) return fallback_->timing(context);
  const Context inner = Enter(context);
  return inner.program().root->timing(inner);
}

void SlotNode::VisitInputs(Context& context, const Branch& branch, InputVisitor visit) const {
  const Branch live = dissolve_.LiveBranch(context, branch);
  if (context.attachment(index_) == nullptr) return visit(*fallback_, context, live);
  Context inner = Enter(context);
  visit(*inner.program().root, inner, live);
}

NodePointer CompileNode(const v1::SlotNode& message, const NodeCompiler& compiler) {
  const std::string name = compiler.ClaimName("child graph or slot", message.name());
  NodePointer fallback = message.has_fallback() ? compiler.Input("fallback", message.fallback(), nullptr) : MakeRest();
  // Game code can address only the main graph's slots, so a child graph's slot always plays its fallback.
  if (compiler.scope().parent() != nullptr) return fallback;

  std::vector<Slot>& slots = compiler.program().slots;
  if (slots.size() == kMaxSlots) {
    compiler.Error(compiler.source(), fmt::format("this graph has more than the limit of {} slots", kMaxSlots));
  }
  compiler.compilation().event_order.AddSlot(compiler.origin());
  compiler.compilation().pose_sources.AddUnknown();
  compiler.compilation().played_clips.push_back(nullptr);
  const auto dissolve = compiler.AddField<DissolveClock>("dissolve", &DissolveClock::IsValid);
  compiler.KeepInReload(dissolve, StateLayout::kNamesFrozenPose);
  auto node = std::make_unique<SlotNode>(slots.size(), OriginRange{compiler.origin(), compiler.next_origin()},
                                         std::move(fallback), dissolve);
  slots.push_back({name, node.get(), message.inherit(), compiler.AddField<uint64_t>("attached", kAnyValue)});
  return node;
}

}  // namespace posecast::graph
