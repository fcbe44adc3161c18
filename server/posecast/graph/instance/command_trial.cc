#include "posecast/graph/instance/command_trial.h"

namespace posecast::graph {

absl::Status CommandTrial::CheckOnce(const Instance& instance, const ResolvedCommands& orders, double seconds,
                                     Workspace& workspace) {
  Instance copy = instance;
  copy.BeginTick(orders.input, seconds, workspace);
  return copy.ApplyAll(orders.list, workspace);
}

absl::Status CommandTrial::Check(const Instance& instance, const ResolvedCommands& orders, size_t accepted,
                                 double seconds) {
  if (!instance_) instance_.emplace(instance).BeginTick(orders.input, seconds, workspace_);

  // A change of graph looks ahead to the parameters that are set straight after it, and more of those may yet come.
  const std::span list(orders.list);
  size_t settled = accepted;
  while (settled > applied_ && std::holds_alternative<SetCells>(list[settled - 1])) --settled;
  settled = settled > applied_ && std::holds_alternative<ChangeProgram>(list[settled - 1]) ? settled - 1 : accepted;
  if (absl::Status status = instance_->ApplyAll(list.subspan(applied_, settled - applied_), workspace_); !status.ok()) {
    *this = {};
    return status;
  }
  applied_ = settled;

  thread_local Workspace scratch;
  scratch = workspace_;
  return Instance(*instance_).ApplyAll(list.subspan(applied_), scratch);
}

}  // namespace posecast::graph
