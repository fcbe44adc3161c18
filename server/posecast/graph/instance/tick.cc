#include "posecast/graph/instance/tick.h"

#include <bit>
#include <ranges>
#include <span>

#include "posecast/base/assert.h"

namespace posecast::graph {
namespace {

// Ages one program's triggers, and clears those that a transition has used or that have outlived their lifetime.
void ExpireProgramTriggers(const Program& program, std::byte* fields, double seconds) {
  for (const Trigger& trigger : program.triggers) {
    double& is_set = trigger.is_set.In(fields);
    double& age = trigger.age.In(fields);
    if ((std::bit_cast<uint64_t>(is_set) | std::bit_cast<uint64_t>(age)) == 0) continue;
    age += seconds;
    if (is_set == 0 || age >= trigger.lifetime - kTimeTolerance) is_set = age = 0;
  }
}

// Ages and expires the triggers of the main program and of every attached graph.
void ExpireTriggers(InstanceState& state, double seconds) {
  ExpireProgramTriggers(state.programs.main(), state.block.data(), seconds);
  for (const Attachment& attached : state.programs.attachments()) {
    if (attached.program != nullptr)
      ExpireProgramTriggers(*attached.program, state.block.data() + attached.offset, seconds);
  }
}

// Updates the workspace's arcs, which keep mixed rotations from flipping (see arcs.h). It writes a scratch recipe for
// this tick, only to find out which mixes the pose has.
void UpdateWorkspaceArcs(const InstanceState& state, double seconds, Workspace& workspace) {
  if (!workspace.arcs.may_flip) return workspace.arcs.arcs.clear();
  workspace.arcs.Track(state.programs.main().rig->skeleton(), seconds, [&] {
    workspace.recipe.clear();
    state.WriteMain(state.MakeContext(workspace), {workspace.recipe, 0, false, true});
    return Recipe{workspace.recipe, state.programs.libraries()};
  });
}

// Ends the windows that nothing sampled, and copies the tail and the arcs from the workspace back into the state.
void EndTick(InstanceState& state, Workspace& workspace) {
  workspace.events.Finish();
  if (!state.arcs.empty() || !workspace.arcs.arcs.empty()) state.arcs.Assign(workspace.arcs.arcs);
  const std::span windows = workspace.events.open_windows();
  const bool has_retired = !state.programs.retired().empty();
  if (state.block.TailIsOnlyWindows(windows.size()) && workspace.frozen.poses().empty() && !has_retired) {
    // On most ticks the tail keeps its size, and can be overwritten where it is.
    for (size_t i = 0; i < windows.size(); ++i) state.block.SetWindow(i, windows[i].kept);
    return;
  }
  workspace.frozen.RemoveUnused();
  if (has_retired) state.programs.ReleaseRetired(workspace.frozen);
  state.block.WriteTail(windows | std::views::transform(&EventLog::OpenWindow::kept), state.programs.retired(),
                        workspace.frozen.poses(), workspace.frozen.operations());
}

}  // namespace

void PrepareWorkspace(const InstanceState& state, Workspace& workspace) {
  const ProgramSet& programs = state.programs;
  workspace.tick_seconds = 0;
  workspace.uses_decisions = true;
  workspace.has_changed_structure = !programs.retired().empty();
  workspace.has_changed_states = false;
  workspace.libraries = programs.libraries();
  workspace.last_placement = state.block[StateLayout::kPlacement];
  workspace.posture = state.posture;
  workspace.warps.clear();
  workspace.events.Begin(programs.main());
  workspace.events.set_keeps_feet(programs.reads_feet());
  for (const KeptWindow& window : state.block.windows()) {
    workspace.events.Resume(window, *programs.Running(window.key.library).event_types[window.key.type]);
  }
  state.block.has_frozen_poses() ? state.LoadFrozenPoses(workspace) : workspace.frozen.Clear();
  workspace.arcs.arcs.clear();
  workspace.arcs.may_flip = false;
  if (!state.arcs.empty()) workspace.arcs.arcs.assign(state.arcs.all().begin(), state.arcs.all().end());
  workspace.InvalidateValues(programs.value_cells());
}

void BeginTick(InstanceState& state, const SimpleCommands& simple, double seconds, Workspace& workspace) {
  PrepareWorkspace(state, workspace);
  workspace.tick_seconds = seconds;
  const Program& program = state.programs.main();
  std::byte* fields = state.block.data();
  ++StateLayout::kTick.In(fields);
  for (const auto& [parameter, cell] : simple.assignments) {
    POSECAST_ASSERT(program.Owns(*parameter));
    parameter->cells.In(fields) = cell;
    if (parameter->trigger >= 0) program.triggers[parameter->trigger].age.In(fields) = 0;
  }
  if (simple.placement) StateLayout::kPlacement.In(fields) = *simple.placement;
}

void RunFirstTick(InstanceState& state, Workspace& workspace) {
  POSECAST_ASSERT(state.block[StateLayout::kTick] == 0);
  PrepareWorkspace(state, workspace);
  Context context = state.MakeContext(workspace);
  workspace.events.set_now(1);
  state.programs.main().root->Start(context, {}, {});
  EndTick(state, workspace);
}

Motion RunTick(InstanceState& state, const ResolvedCommands& commands, double seconds, Workspace& workspace) {
  POSECAST_ASSERT(seconds >= 0);
  BeginTick(state, commands.simple, seconds, workspace);
  if (!commands.list.empty()) ApplyCommands(commands.list, state, workspace).IgnoreError();
  workspace.events.set_now(1);

  const Branch branch{{}, seconds * state.block[StateLayout::kRate]};
  Context context = state.MakeContext(workspace);
  Motion motion = state.AdvanceMain(context, branch).motion.Scaled(state.scale);
  for (const WarpRequest& warp : workspace.warps) motion = warp.Apply(context.placement(), motion);

  ExpireTriggers(state, branch.seconds);
  if (workspace.arcs.may_flip || !workspace.arcs.arcs.empty()) UpdateWorkspaceArcs(state, branch.seconds, workspace);
  EndTick(state, workspace);
  return motion;
}

void EndOpenWindows(const InstanceState& state, Workspace& workspace) {
  PrepareWorkspace(state, workspace);
  workspace.events.Finish();
}

}  // namespace posecast::graph
