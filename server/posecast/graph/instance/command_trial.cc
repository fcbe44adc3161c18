#include "posecast/graph/instance/command_trial.h"

#include "posecast/base/assert.h"
#include "posecast/base/per_thread.h"
#include "posecast/graph/instance/tick.h"

namespace posecast::graph {

absl::Status CommandTrial::CheckOnce(const Instance& instance, const ResolvedCommands& commands, double seconds,
                                     Workspace& workspace) {
  InstanceState copy = instance.state();
  BeginTick(copy, commands.simple, seconds, workspace);
  return ApplyCommands(commands.list, copy, workspace);
}

absl::Status CommandTrial::Check(const Instance& instance, const ResolvedCommands& commands, size_t accepted,
                                 double seconds) {
  POSECAST_ASSERT(applied_ <= accepted && accepted <= commands.list.size());
  if (!state_) BeginTick(state_.emplace(instance.state()), commands.simple, seconds, workspace_);

  // A change of graph looks ahead to the parameters that are set straight after it, and more of those may yet come. So
  // the cached state stops before such a change.
  const std::span list(commands.list);
  size_t settled = accepted;
  while (settled > applied_ && std::holds_alternative<SetCells>(list[settled - 1])) --settled;
  settled = settled > applied_ && std::holds_alternative<ChangeProgram>(list[settled - 1]) ? settled - 1 : accepted;
  if (absl::Status status = ApplyCommands(list.subspan(applied_, settled - applied_), *state_, workspace_);
      !status.ok()) {
    *this = {};
    return status;
  }
  applied_ = settled;

  static const PerThread<Workspace> scratch;
  Workspace& workspace = scratch.Get();
  workspace = workspace_;
  InstanceState copy = *state_;
  return ApplyCommands(list.subspan(applied_), copy, workspace);
}

}  // namespace posecast::graph
