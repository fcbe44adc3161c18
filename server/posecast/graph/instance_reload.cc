// How an instance goes on in another version of its graph.

#include <algorithm>
#include <cmath>

#include "posecast/graph/instance.h"
#include "posecast/graph/nodes/machine.h"

namespace posecast::graph {

bool Instance::IsOutdated(absl::FunctionRef<const Program*(const Program&)> version_of) const {
  const auto differs = [&](const Program* program) { return program != nullptr && version_of(*program) != program; };
  return differs(program_) || std::ranges::any_of(attachments_, differs, &Attachment::program);
}

void Instance::Resume(const Instance& old, Workspace& workspace) {
  // Looking at it may compute its values, which must not be taken for the new program's.
  workspace.ForgetValues(old.value_cells_);
  std::vector<MachineState> states;
  old.VisitAll(workspace, [&](const Node& node, Context& inner, const Branch& branch) {
    const Machine* machine = node.AsMachine();
    if (machine != nullptr && !branch.outgoing) states.push_back(machine->Report(inner, old.Prefix(inner)));
  });
  const Context before = old.MakeContext(workspace);
  const Timing timing = old.program_->root->timing(before);
  const Player* player = old.program_->player;
  const std::optional<Player::Control> control =
      player != nullptr ? player->HandOver(before, *program_->rig) : std::nullopt;
  workspace.ForgetValues(value_cells_);

  const auto find = [&](const Machine& machine, const Context& inner) -> const MachineState* {
    const auto found = std::ranges::find(states, Prefix(inner) + machine.definition().name, &MachineState::machine);
    return found != states.end() ? &*found : nullptr;
  };
  const absl::FunctionRef<const MachineState*(const Machine&, const Context&)> find_resumed = find;
  workspace.find_resumed = &find_resumed;
  Context context = MakeContext(workspace);
  const double progress = timing.loops ? timing.progress - std::floor(timing.progress) : std::min(timing.progress, 1.0);
  const bool keeps_time = timing.length > 0 && states.empty();
  program_->root->Start(context, {}, {.progress = keeps_time ? progress : 0, .continues = keeps_time});
  workspace.find_resumed = nullptr;
  if (control) program_->player->Apply(*control, context).IgnoreError();
}

}  // namespace posecast::graph
