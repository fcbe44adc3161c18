// An instance's ticks and its block. instance_orders.cc has what game code can do to it.
#include "posecast/graph/instance.h"

#include <algorithm>
#include <cstring>

#include "posecast/graph/nodes/machine.h"

namespace posecast::graph {
namespace {

// Room for a few open windows and a frozen pose, so that a steady tick does not allocate.
constexpr size_t kUsualTailBytes = 128;

// The arrays of the tail, one after another.
class Tail {
 public:
  Tail(const std::byte* block, uint32_t offset) : sizes_(StateLayout::kTail.In(block)), start_(block + offset) {}

  static size_t Bytes(const TailSizes& sizes) {
    return (size_t{sizes.open_windows} + sizes.frozen_poses + sizes.frozen_operations) * kElementBytes;
  }

  std::span<const EventKey> windows() const { return Array<EventKey>(0, sizes_.open_windows); }
  std::span<const FrozenPoses::Pose> poses() const {
    return Array<FrozenPoses::Pose>(sizes_.open_windows, sizes_.frozen_poses);
  }
  std::span<const Operation> operations() const {
    return Array<Operation>(sizes_.open_windows + sizes_.frozen_poses, sizes_.frozen_operations);
  }

 private:
  static constexpr size_t kElementBytes = 8;

  template <typename T>
  std::span<const T> Array(size_t first, size_t count) const {
    static_assert(sizeof(T) == kElementBytes);
    return {reinterpret_cast<const T*>(start_ + first * kElementBytes), count};
  }

  TailSizes sizes_;
  const std::byte* start_;
};

void ExpireIn(std::byte* fields, const Program& program, double seconds) {
  for (const Trigger& trigger : program.triggers) {
    double& is_set = trigger.is_set.In(fields);
    double& age = trigger.age.In(fields);
    age += seconds;
    if (is_set == 0 || age >= trigger.lifetime - kTimeTolerance) is_set = age = 0;
  }
}

}  // namespace

Instance::Instance(const Program& program, const Placement& placement, std::span<const SetCells> parameters)
    : program_(&program), tail_offset_(program.layout.bytes()), value_cells_(program.value_cells) {
  block_.reserve(tail_offset_ + kUsualTailBytes);
  block_ = program.initial_state;
  StateLayout::kPlacement.In(block_.data()) = placement;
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

void Instance::BeginTick(Workspace& workspace) const {
  // A graph that is attached during the tick may have queries too.
  workspace.events.Begin(program_->delivery, program_->reads_events || !program_->slots.empty());
  for (const EventKey key : Tail(block_.data(), tail_offset_).windows()) {
    const Program& owner = key.library == 0 ? *program_ : *attachments_[key.library - 1].program;
    workspace.events.Resume(key, *owner.event_types[key.type]);
  }
  LoadFrozenPoses(workspace);
  workspace.ForgetValues(value_cells_);
}

void Instance::EndTick(Workspace& workspace) {
  workspace.events.Finish();
  workspace.frozen.Sweep();
  const std::span windows = workspace.events.open_windows();
  const std::span poses = workspace.frozen.poses();
  const std::span operations = workspace.frozen.operations();
  const TailSizes sizes{static_cast<uint32_t>(windows.size()), static_cast<uint32_t>(poses.size()),
                        static_cast<uint32_t>(operations.size())};
  StateLayout::kTail.In(block_.data()) = sizes;
  block_.resize(tail_offset_ + Tail::Bytes(sizes));

  std::byte* next = block_.data() + tail_offset_;
  const auto append = [&](const auto& element) {
    std::memcpy(next, &element, sizeof(element));
    next += sizeof(element);
  };
  for (const EventLog::OpenWindow& window : windows) append(window.key);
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
  program_->root->Start(context, {}, 0);
  EndTick(workspace);
}

void Instance::Advance(std::span<const Order> orders, double seconds, Workspace& workspace) {
  BeginTick(workspace);
  for (const Order& order : orders) Apply(order, workspace).IgnoreError();

  const Branch branch{.seconds = seconds * rate()};
  Context context = MakeContext(workspace);
  const Motion motion = program_->root->Advance(context, branch).motion;
  if (motion != Motion()) Move(StateLayout::kPlacement.In(block_.data()), motion);
  ExpireTriggers(branch.seconds);
  EndTick(workspace);
}

void Instance::Stop(Workspace& workspace) {
  BeginTick(workspace);
  workspace.events.Finish();
}

void Instance::Describe(std::vector<Operation>& operations, Workspace& workspace) const {
  LoadFrozenPoses(workspace);
  program_->root->Describe(MakeContext(workspace), {operations, 0, false});
}

std::span<const Library* const> Instance::libraries() const {
  return libraries_.empty() ? std::span(&program_->only_library, 1) : std::span(libraries_);
}

void Instance::VisitStates(Workspace& workspace, StateVisitor visit) const {
  Context context = MakeContext(workspace);
  VisitRunning(*program_->root, context, {}, [&](const Node& node, Context& inner, const Branch& branch) {
    const Machine* machine = node.AsMachine();
    if (machine == nullptr || branch.outgoing) return;
    visit(Prefix(inner), machine->definition().name, machine->active_state(inner).name);
  });
}

}  // namespace posecast::graph
