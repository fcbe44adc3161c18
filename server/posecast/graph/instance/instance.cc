// An instance's ticks and its block. instance_orders.cc has what game code can do to it, and instance_queries.cc
// what it can ask.
#include "posecast/graph/instance/instance.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "posecast/graph/runtime/dissolve.h"
#include "posecast/graph/runtime/tail.h"

namespace posecast::graph {
namespace {

// Room for a few open windows and a frozen pose, so that a steady tick does not allocate.
constexpr size_t kUsualTailBytes = 128;

constexpr Dissolve kFromLastGraph(StateLayout::kDissolve);

void ExpireIn(std::byte* fields, const Program& program, double seconds) {
  for (const Trigger& trigger : program.triggers) {
    double& is_set = trigger.is_set.In(fields);
    double& age = trigger.age.In(fields);
    if ((std::bit_cast<uint64_t>(is_set) | std::bit_cast<uint64_t>(age)) == 0) continue;
    age += seconds;
    if (is_set == 0 || age >= trigger.lifetime - kTimeTolerance) is_set = age = 0;
  }
}

// Each before its inputs, which its fields choose.
bool CanAllRun(const Node& node, Context& context) {
  bool can_run = node.CanRun(context);
  if (can_run) {
    node.VisitInputs(context, {}, [&](const Node& input, Context& inner, const Branch& /*branch*/) {
      can_run = can_run && CanAllRun(input, inner);
    });
  }
  return can_run;
}

}  // namespace

Instance::Instance(const Program& program, const Placement& placement, uint64_t seed,
                   std::span<const SetCells> parameters)
    : program_(&program),
      tail_offset_(program.layout.bytes()),
      value_cells_(program.value_cells),
      owner_(program.shared_from_this()) {
  block_.reserve(tail_offset_ + kUsualTailBytes);
  block_ = program.initial_state;
  StateLayout::kPlacement.In(block_.data()) = placement;
  StateLayout::kSeed.In(block_.data()) = seed;
  for (const SetCells& set : parameters) Set(set);
}

// Nodes that only read take the context as const, so one kind of context serves for both.
Context Instance::MakeContext(Workspace& workspace) const {
  return {*program_, const_cast<std::byte*>(block_.data()), attachments_, workspace};
}

std::string Instance::Prefix(const Context& context) const {
  return context.library() == 0 ? "" : program_->slots[context.library() - 1].name + '/';
}

void Instance::LoadFrozenPoses(Workspace& workspace) const {
  const Tail tail(block_.data(), tail_offset_);
  workspace.frozen.Load(tail.poses(), tail.operations());
}

bool Instance::ReadsFeet() const {
  bool reads = program_->reads_feet;
  for (const Attachment& attached : attachments_) reads |= attached.program != nullptr && attached.program->reads_feet;
  return reads;
}

void Instance::BeginTick(Workspace& workspace) const {
  workspace.tick_seconds = 0;
  workspace.takes_decisions = true;
  workspace.has_changed_shape = !retired_.empty();
  workspace.events.Begin(*program_);
  workspace.events.set_keeps_feet(ReadsFeet());
  for (const KeptWindow& window : Tail(block_.data(), tail_offset_).windows()) {
    workspace.events.Resume(window, *ProgramOf(window.key.library).event_types[window.key.type]);
  }
  StateLayout::kTail.In(block_.data()).frozen_poses > 0 ? LoadFrozenPoses(workspace) : workspace.frozen.Clear();
  workspace.arcs.arcs.clear();
  workspace.arcs.may_flip = false;
  if (!arcs_.empty()) workspace.arcs.arcs.assign(arcs().begin(), arcs().end());
  workspace.ForgetValues(value_cells_);
}

void Instance::TrackArcs(double seconds, Workspace& workspace) const {
  ArcWorkspace& tracked = workspace.arcs;
  if (!tracked.may_flip) return tracked.arcs.clear();
  tracked.marked.clear();
  tracked.is_marking = true;
  workspace.recipe.clear();
  DescribeLoaded({workspace.recipe, 0, false, true}, workspace);
  tracked.is_marking = false;

  graph::TrackArcs({workspace.recipe, libraries()}, program_->rig->skeleton(), tracked.marked, seconds, tracked.arcs);
}

std::vector<std::byte> Instance::BlockAsOf(HashScheme scheme) const {
  std::vector<std::byte> block;
  program_->layout.AppendAsOf(scheme, block_.data(), block);
  for (const Attachment& attached : attachments_) {
    if (attached.program != nullptr)
      attached.program->layout.AppendAsOf(scheme, block_.data() + attached.offset, block);
  }
  block.insert(block.end(), block_.begin() + tail_offset_, block_.end());
  return block;
}

void Instance::BeginTick(const Input& input, double seconds, Workspace& workspace) {
  BeginTick(workspace);
  workspace.tick_seconds = seconds;
  std::byte* fields = block_.data();
  ++StateLayout::kTick.In(fields);
  for (const auto& [parameter, cell] : input.assignments) {
    parameter->cells.In(fields) = cell;
    if (parameter->trigger >= 0) program_->triggers[parameter->trigger].age.In(fields) = 0;
  }
  if (input.placement) StateLayout::kPlacement.In(fields) = *input.placement;
}

void Instance::EndTick(Workspace& workspace) {
  workspace.events.Finish();
  if (!arcs_.empty() || !workspace.arcs.arcs.empty()) arcs_.Assign(workspace.arcs.arcs);
  const TailSizes& had = StateLayout::kTail.In(block_.data());
  const std::span windows = workspace.events.open_windows();
  if (windows.size() == had.open_windows && block_.size() == tail_offset_ + windows.size() * sizeof(KeptWindow) &&
      workspace.frozen.poses().empty() && retired_.empty()) {
    // As on most ticks, the tail keeps its shape.
    const Field<KeptWindow> kept{tail_offset_};
    for (size_t i = 0; i < windows.size(); ++i) kept[i].In(block_.data()) = windows[i].kept;
    return;
  }
  workspace.frozen.Sweep();
  if (!retired_.empty()) ReleaseRetired(workspace.frozen);
  WriteTail(workspace);
}

void Instance::WriteTail(const Workspace& workspace) {
  const std::span windows = workspace.events.open_windows();
  const std::span poses = workspace.frozen.poses();
  const std::span operations = workspace.frozen.operations();
  const TailSizes sizes{static_cast<uint32_t>(windows.size()), static_cast<uint32_t>(retired_.size()),
                        static_cast<uint32_t>(poses.size()), static_cast<uint32_t>(operations.size())};
  StateLayout::kTail.In(block_.data()) = sizes;
  block_.resize(tail_offset_ + Tail::Bytes(sizes));

  std::byte* next = block_.data() + tail_offset_;
  const auto append = [&](const auto& element) {
    std::memcpy(next, &element, sizeof(element));
    next += sizeof(element);
  };
  for (const EventLog::OpenWindow& window : windows) append(window.kept);
  for (const Program* retired : retired_) append(retired != nullptr ? retired->id : 0);
  std::ranges::for_each(poses, append);
  std::ranges::for_each(operations, append);
}

void Instance::ExpireTriggers(double seconds) {
  ExpireIn(block_.data(), *program_, seconds);
  for (const Attachment& attached : attachments_) {
    if (attached.program != nullptr) ExpireIn(block_.data() + attached.offset, *attached.program, seconds);
  }
}

void Instance::Start(Workspace& workspace) {
  BeginTick(workspace);
  Context context = MakeContext(workspace);
  workspace.events.set_now(1);
  program_->root->Start(context, {}, {});
  EndTick(workspace);
}

Motion Instance::Advance(const ResolvedCommands& orders, double seconds, Workspace& workspace) {
  BeginTick(orders.input, seconds, workspace);
  if (!orders.list.empty()) ApplyAll(orders.list, workspace).IgnoreError();
  workspace.events.set_now(1);

  const Branch branch{{}, seconds * rate()};
  Context context = MakeContext(workspace);
  const auto advance = [&](const Branch& live) { return program_->root->Advance(context, live); };
  const Motion motion = kFromLastGraph.Advance(context, branch, advance).motion;

  ExpireTriggers(branch.seconds);
  if (workspace.arcs.may_flip || !workspace.arcs.arcs.empty()) TrackArcs(branch.seconds, workspace);
  EndTick(workspace);
  return motion;
}

void Instance::MoveTo(const Place& place) {
  Placement& own = StateLayout::kPlacement.In(block_.data());
  if (!place.keeps_position) own.position = place.placement.position;
  if (!place.keeps_rotation) own.rotation = place.placement.rotation;
  StateLayout::kTeleports.In(block_.data()) += place.teleport ? 1 : 0;
}

bool Instance::HasSameWindows(const Instance& other) const {
  return program_ == other.program_ && libraries_ == other.libraries_ &&
         std::ranges::equal(Tail(block_.data(), tail_offset_).windows(),
                            Tail(other.block_.data(), other.tail_offset_).windows(), {}, &KeptWindow::key,
                            &KeptWindow::key);
}

void Instance::Stop(Workspace& workspace) {
  BeginTick(workspace);
  workspace.events.Finish();
}

void Instance::WriteRecipe(std::vector<Operation>& operations, Workspace& workspace) const {
  if (StateLayout::kTail.In(block_.data()).frozen_poses > 0) LoadFrozenPoses(workspace);
  const bool has_corrections = std::ranges::any_of(arcs(), &Arc::is_corrected);
  if (has_corrections) workspace.arcs.arcs.assign(arcs().begin(), arcs().end());
  DescribeLoaded({operations, 0, false, has_corrections}, workspace);
}

double Instance::DescribeLoaded(RecipeWriter recipe, Workspace& workspace) const {
  const Context context = MakeContext(workspace);
  return kFromLastGraph.WriteRecipe(context, recipe, [&] { return program_->root->WriteRecipe(context, recipe); });
}

bool Instance::CanRun(Workspace& workspace) const {
  LoadFrozenPoses(workspace);
  Context context = MakeContext(workspace);
  return kFromLastGraph.CanRun(context) && CanAllRun(*program_->root, context);
}

void Instance::VisitAll(Workspace& workspace, Node::InputVisitor visit) const {
  Context context = MakeContext(workspace);
  VisitRunning(*program_->root, context, kFromLastGraph.LiveBranch(context, {}), visit);
}

}  // namespace posecast::graph
