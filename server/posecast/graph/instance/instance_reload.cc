// How an instance goes on in another version of its graph.

#include <algorithm>

#include "posecast/graph/instance/instance.h"
#include "posecast/graph/nodes/machine/machine.h"
#include "posecast/graph/nodes/slot.h"
#include "posecast/graph/runtime/resumption.h"

namespace posecast::graph {
namespace {

bool HasClock(const Timing& timing) { return timing.length > 0 || timing.tolerance > 0; }

}  // namespace

bool Instance::IsOutdated(absl::FunctionRef<const Program*(const Program&)> version_of) const {
  const auto differs = [&](const Program* program) { return program != nullptr && version_of(*program) != program; };
  return differs(program_) || std::ranges::any_of(attachments_, differs, &Attachment::program);
}

void Instance::VisitContexts(Workspace& workspace, absl::FunctionRef<void(Context& context)> visit) const {
  Context context = MakeContext(workspace);
  visit(context);
  for (size_t slot = 0; slot < attachments_.size(); ++slot) {
    if (attachments_[slot].program == nullptr) continue;
    Context inner = context.Enter(slot, program_->slots[slot].node->inside().first);
    visit(inner);
  }
}

void Instance::Resume(const Instance& old, Workspace& workspace) {
  // Looking at it may compute its values, which must not be taken for the new program's.
  workspace.ForgetValues(old.value_cells_);
  const auto prefix_of = [this](const Context& inner) { return Prefix(inner); };
  Resumption resumption(prefix_of, SameSkeleton(old.program_->rig->skeleton(), program_->rig->skeleton()));
  old.VisitContexts(workspace, [&](Context& inner) {
    resumption.AddFields(old.Prefix(inner), inner.program().layout, inner.fields());
  });
  old.VisitAll(workspace, [&](const Node& node, Context& inner, const Branch& /*branch*/) {
    if (const Machine* machine = node.AsMachine())
      resumption.AddMachine(old.Prefix(inner) + machine->definition().name, machine->ListFades(inner));
    node.VisitLayers([&](const std::string& name, const Node& pose) {
      if (const Timing timing = pose.timing(inner); HasClock(timing))
        resumption.AddLayer(old.Prefix(inner) + name, timing.progress);
    });
  });
  const Context before = old.MakeContext(workspace);
  const Timing timing = old.program_->root->timing(before);
  const Player* player = old.program_->player;
  const std::optional<Player::Control> control =
      player != nullptr ? player->HandOver(before, *program_->rig) : std::nullopt;
  workspace.ForgetValues(value_cells_);

  workspace.resumption = &resumption;
  Context context = MakeContext(workspace);
  program_->root->Start(context, {}, HasClock(timing) ? Offset::Resuming(timing.progress) : Offset());
  workspace.resumption = nullptr;
  VisitContexts(workspace, [&](Context& inner) { resumption.RecallAll(inner); });
  // Values that were computed as the graph started did not have its old latches and springs yet.
  workspace.ForgetValues(value_cells_);
  if (control) program_->player->Apply(*control, context).IgnoreError();
}

}  // namespace posecast::graph
