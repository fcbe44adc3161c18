#include "posecast/graph/instance/program_change.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/graph/inertia/literal_pose.h"
#include "posecast/graph/nodes/machine/machine.h"
#include "posecast/graph/nodes/player.h"
#include "posecast/graph/nodes/slot.h"
#include "posecast/graph/runtime/resumption.h"
#include "posecast/graph/values.h"

namespace posecast::graph {
namespace {

// The length of the fade that hides a reload.
constexpr double kReloadSeconds = 0.2;

bool HaveSameSkeleton(const Program& a, const Program& b) { return SameSkeleton(a.rig->skeleton(), b.rig->skeleton()); }

// Returns whether `timing` belongs to a node that plays over time, rather than to a still pose.
bool HasClock(const Timing& timing) { return timing.length > 0 || timing.tolerance > 0; }

// Visits the context of the main graph, and then that of each attached graph, whether or not its slot is running.
void VisitContexts(const InstanceState& state, Workspace& workspace, absl::FunctionRef<void(Context& context)> visit) {
  Context context = state.MakeContext(workspace);
  visit(context);
  for (size_t slot = 0; slot < state.programs.attachments().size(); ++slot) {
    if (state.programs.attachments()[slot].program == nullptr) continue;
    Context inner = context.Enter(slot, state.programs.main().slots[slot].node->inside().first);
    visit(inner);
  }
}

// Copies the scale, rate, counters, parameters, layer weights and attached graphs from `old` to `state`. Parameters,
// layers and slots are matched by name. For a reload, `reloaded` has the new versions of the attached graphs.
void CopySettings(const InstanceState& old, const Catalog* reloaded, bool has_same_skeleton, InstanceState& state) {
  const Program& old_program = old.programs.main();
  const Program& program = state.programs.main();
  state.scale = old.scale;
  state.posture = old.posture;
  state.block[StateLayout::kRate] = old.block[StateLayout::kRate];
  state.block[StateLayout::kTick] = old.block[StateLayout::kTick];
  state.block[StateLayout::kTeleports] = old.block[StateLayout::kTeleports];

  for (const Parameter& parameter : program.parameters) {
    const Parameter* from = old_program.FindParameter(parameter.info.name);
    if (from == nullptr || !CanInherit(from->info.type, parameter.info.type)) continue;
    Cells cells{};
    std::copy_n(&old.block[from->cells], CellsOf(from->info.type), cells.begin());
    // A target at a joint holds that joint's index, which means nothing in another skeleton.
    if (has_same_skeleton || cells[3] != static_cast<double>(Target::Space::kJoint))
      state.block.SetParameter(program, parameter, cells);
  }
  for (const auto& [name, weight] : program.layer_weights) {
    const auto from = old_program.layer_weights.find(name);
    if (from != old_program.layer_weights.end()) state.block[weight] = old.block[from->second];
  }
  for (size_t from = 0; from < old.programs.attachments().size(); ++from) {
    const auto slot = std::ranges::find(program.slots, old_program.slots[from].name, &Slot::name);
    const Program* attached = old.programs.attachments()[from].program;
    if (attached != nullptr && reloaded != nullptr) attached = reloaded->VersionOf(*attached);
    if (slot != program.slots.end() && (attached == nullptr ? has_same_skeleton : HaveSameSkeleton(*attached, program)))
      state.programs.Attach(slot - program.slots.begin(), attached, state.block);
  }
}

// Records in `resumption` the fields of `old`, and the progress of its running machines and layers.
void RecordProgress(const InstanceState& old, Workspace& workspace, Resumption& resumption) {
  const auto prefix_of = [&](const Context& context) { return old.programs.NamePrefix(context.library()); };
  VisitContexts(old, workspace, [&](Context& context) {
    resumption.AddFields(prefix_of(context), context.program().layout, context.fields());
  });
  old.VisitRunningNodes(workspace, [&](const Node& node, Context& context, const Branch& /*branch*/) {
    if (const Machine* machine = node.AsMachine())
      resumption.AddMachine(prefix_of(context) + machine->definition().name, machine->ListFades(context));
    node.VisitLayers([&](const std::string& name, const Node& pose) {
      if (const Timing timing = pose.timing(context); HasClock(timing))
        resumption.AddLayer(prefix_of(context) + name, timing.progress);
    });
  });
}

// Starts the new version of a graph from where the old version was.
void ResumeAfterReload(const InstanceState& old, bool has_same_skeleton, InstanceState& state, Workspace& workspace) {
  const Program& old_program = old.programs.main();
  const Program& program = state.programs.main();

  // Looking at the old graph may compute its values, which must not be taken for those of the new one.
  workspace.InvalidateValues(old.programs.value_cells());
  const auto prefix_of = [&](const Context& inner) { return state.programs.NamePrefix(inner.library()); };
  Resumption resumption(prefix_of, has_same_skeleton);
  RecordProgress(old, workspace, resumption);
  const Context before = old.MakeContext(workspace);
  const Timing timing = old_program.root->timing(before);
  const std::optional<Player::Control> control =
      old_program.player != nullptr ? old_program.player->HandOver(before, *program.rig) : std::nullopt;
  workspace.InvalidateValues(state.programs.value_cells());

  workspace.resumption = &resumption;
  Context context = state.MakeContext(workspace);
  program.root->Start(context, {}, HasClock(timing) ? StartOffset::Resuming(timing.progress) : StartOffset());
  workspace.resumption = nullptr;
  VisitContexts(state, workspace, [&](Context& inner) { resumption.RestoreAll(inner); });
  // The values that were computed as the graph started did not have its old latches and springs yet.
  workspace.InvalidateValues(state.programs.value_cells());
  if (control) program.player->Apply(*control, context).IgnoreError();
}

// A character's whole pose, as the source of a fade.
struct WholePose {
  double operator()(const Context& context, RecipeWriter recipe) const { return state.WriteMain(context, recipe); }
  UpdateResult operator()(Context& context, const Branch& branch) const { return state.AdvanceMain(context, branch); }
  CoastingSource source() const { return {*this, *this}; }

  const InstanceState& state;
};

// Freezes the character's whole pose, and returns the clock for a fade from it.
DissolveClock FadeFrom(const InstanceState& state, double seconds, DissolveClock::Kind kind, Workspace& workspace) {
  return Dissolve::From(state.MakeContext(workspace), {}, WholePose{state}.source(), seconds, kind);
}

// Starts the fade that hides a reload, unless the reload has left the pose as it was. `fade` is from the pose before.
void FadeIfPoseChanged(DissolveClock fade, InstanceState& state, Workspace& workspace) {
  workspace.libraries = state.programs.libraries();
  const Context context = state.MakeContext(workspace);
  const WholePose pose{state};
  const uint16_t old_pose = fade.frozen;
  std::vector<Operation> before;
  WriteFrozen(workspace.frozen, old_pose, 0, {before, 0, false, false});
  const std::vector<Operation> after = SettledRecipe(context, pose.source());
  if (LookDifferent(context.program().rig->skeleton(), {before, workspace.libraries}, {after, workspace.libraries})) {
    // Any fade that was running is part of the pose before, and so goes on as part of the difference.
    state.block[StateLayout::kDissolve] = {};
    fade.frozen = StartCoastingDifference(context, old_pose, pose.source()).value_or(0);
    if (fade.frozen != 0) state.block[StateLayout::kDissolve] = fade;
  }
  workspace.frozen.Release(old_pose);
}

}  // namespace

absl::Status ReplaceMainProgram(InstanceState& state, const ProgramChange& change, Workspace& workspace) {
  const bool is_reload = change.reloaded != nullptr;
  const bool has_same_skeleton = HaveSameSkeleton(state.programs.main(), change.program);

  workspace.has_changed_states = true;

  // Shut down the old graph. Its frozen poses and arcs are of use only on the same skeleton.
  DissolveClock dissolve{};
  if (change.fade_seconds >= kTimeTolerance)
    dissolve = FadeFrom(state, change.fade_seconds, change.fade_kind, workspace);
  if (!has_same_skeleton) workspace.frozen.Clear();
  DissolveClock reload_fade{};
  // The new version finds its arcs again only as it advances, so the two versions' poses are compared without any.
  std::vector<Arc> arcs;
  if (is_reload && has_same_skeleton) {
    dissolve = state.block[StateLayout::kDissolve];
    workspace.arcs.ForgetSites();
    arcs.swap(workspace.arcs.arcs);
    reload_fade = FadeFrom(state, kReloadSeconds, DissolveClock::Kind::kReload, workspace);
  } else {
    workspace.arcs.arcs.clear();
  }
  is_reload ? workspace.events.Orphan() : workspace.events.EndAllWindows();
  for (size_t library = 0; library <= state.programs.attachments().size(); ++library)
    POSECAST_TRY(state.programs.Retire(static_cast<uint8_t>(library), workspace.frozen));

  const InstanceState old = std::exchange(
      state, InstanceState(change.program, state.block[StateLayout::kPlacement], state.block[StateLayout::kSeed]));
  state.programs.SetRetired(has_same_skeleton ? old.programs.retired() : std::span<const Program* const>());
  CopySettings(old, change.reloaded, has_same_skeleton, state);
  change.set_parameters(state.block);
  state.block[StateLayout::kDissolve] = dissolve;

  workspace.events.SetMainProgram(change.program);
  workspace.InvalidateValues(state.programs.value_cells());
  if (is_reload) {
    ResumeAfterReload(old, has_same_skeleton, state, workspace);
    if (reload_fade.frozen != 0) FadeIfPoseChanged(reload_fade, state, workspace);
    arcs.swap(workspace.arcs.arcs);
  } else {
    Context context = state.MakeContext(workspace);
    change.program.root->Start(context, {}, {});
  }
  return absl::OkStatus();
}

}  // namespace posecast::graph
