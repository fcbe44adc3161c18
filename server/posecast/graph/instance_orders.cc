// What game code can do to an instance.
#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/graph/instance.h"
#include "posecast/graph/nodes/machine.h"
#include "posecast/graph/scope.h"
#include "posecast/wire/internal/try.h"

namespace posecast::graph {
namespace {

std::vector<Attachment::Inherited> Inherit(const Program& attached, const Program& main) {
  std::vector<Attachment::Inherited> inherited;
  for (const Parameter& parameter : attached.parameters) {
    const auto from = std::ranges::lower_bound(main.symbols, parameter.info.name, {}, &Symbol::name);
    if (from != main.symbols.end() && from->name == parameter.info.name && Passes(from->type, parameter.info.type)) {
      inherited.push_back({&parameter, &*from});
    }
  }
  return inherited;
}

}  // namespace

absl::Status Instance::Check(std::span<const Order> orders, Workspace& workspace) const {
  Instance trial = *this;
  trial.BeginTick(workspace);
  for (const Order& order : orders) POSECAST_TRY(trial.Apply(order, workspace));
  return absl::OkStatus();
}

absl::Status Instance::Apply(const Order& order, Workspace& workspace) {
  if (const auto* play = std::get_if<Play>(&order)) return PlayState(*play, workspace);
  if (const auto* fill = std::get_if<FillSlot>(&order)) return Fill(*fill, workspace);
  if (const auto* set = std::get_if<SetCells>(&order)) Set(*set);
  if (const auto* place = std::get_if<Place>(&order)) StateLayout::kPlacement.In(block_.data()) = place->placement;
  if (const auto* set = std::get_if<SetRate>(&order)) StateLayout::kRate.In(block_.data()) = set->rate;
  return absl::OkStatus();
}

void Instance::Set(const SetCells& set) {
  const Parameter& parameter = *set.parameter;
  for (int cell = 0; cell < CellsOf(parameter.info.type); ++cell)
    parameter.cells[cell].In(block_.data()) = set.cells[cell];
  if (parameter.trigger >= 0) program_->triggers[parameter.trigger].age.In(block_.data()) = 0;
}

absl::Status Instance::PlayState(const Play& play, Workspace& workspace) {
  struct Running {
    std::string name;
    const Machine* machine;
    Context context;
    Branch branch;
  };
  std::vector<Running> running;
  Context context = MakeContext(workspace);
  VisitRunning(*program_->root, context, {}, [&](const Node& node, Context& inner, const Branch& branch) {
    const Machine* machine = node.AsMachine();
    if (machine != nullptr && !branch.outgoing)
      running.push_back({Prefix(inner) + machine->definition().name, machine, inner, branch});
  });

  const auto found = std::ranges::find(running, play.machine, &Running::name);
  if (found == running.end()) {
    return absl::FailedPreconditionError(NoSuch("running machine", play.machine, running, &Running::name));
  }
  const MachineDefinition& definition = found->machine->definition();
  const std::optional<uint16_t> state = definition.FindState(play.state);
  if (!state) return absl::NotFoundError(NoSuch("state", play.state, definition.states, &State::name));
  found->machine->Switch(found->context, found->branch, *state, play.duration, 0);
  return absl::OkStatus();
}

absl::Status Instance::Fill(const FillSlot& fill, Workspace& workspace) {
  const Slot& slot = program_->slots[fill.slot];
  const bool is_filled = slot.attached.In(block_.data()) != 0;
  if (is_filled && !fill.replace) {
    return absl::FailedPreconditionError(
        fmt::format("slot {} is filled; detach first, or ask to replace", Quoted(slot.name)));
  }
  if (!is_filled && fill.program == nullptr) return absl::OkStatus();

  // A slot that is not running starts what it holds when it next does.
  std::optional<Branch> running_in;
  Context before = MakeContext(workspace);
  VisitRunning(*program_->root, before, {}, [&](const Node& node, Context& inner, const Branch& branch) {
    if (&node == slot.node && inner.library() == 0) running_in = branch;
  });
  workspace.events.Drop(before.Range(slot.node->origins()));
  workspace.frozen.Forget(static_cast<uint8_t>(fill.slot + 1));

  ReplaceAttachment(fill.slot, fill.program);
  workspace.ForgetValues(value_cells_, program_->value_cells);
  Context after = MakeContext(workspace);
  if (running_in) slot.node->Start(after, *running_in, 0);
  return absl::OkStatus();
}

// The tail is in the workspace during a tick, so the block can be rebuilt without it.
void Instance::ReplaceAttachment(size_t slot, const Program* program) {
  attachments_.resize(program_->slots.size());
  libraries_.assign(1, &program_->library);
  std::vector<std::byte> block(block_.begin(), block_.begin() + program_->layout.bytes());
  program_->slots[slot].attached.In(block.data()) = program != nullptr ? program->id : 0;
  attachments_[slot] = {program};
  if (program != nullptr && program_->slots[slot].inherits) attachments_[slot].inherited = Inherit(*program, *program_);

  value_cells_ = program_->value_cells;
  for (size_t i = 0; i < attachments_.size(); ++i) {
    Attachment& attached = attachments_[i];
    libraries_.push_back(attached.program != nullptr ? &attached.program->library : nullptr);
    if (attached.program == nullptr) continue;
    const std::byte* fields = i == slot ? attached.program->initial_state.data() : block_.data() + attached.offset;
    attached.offset = static_cast<uint32_t>(block.size());
    attached.first_value = value_cells_;
    block.insert(block.end(), fields, fields + attached.program->layout.bytes());
    value_cells_ += attached.program->value_cells;
  }
  block_ = std::move(block);
  tail_offset_ = static_cast<uint32_t>(block_.size());
}

}  // namespace posecast::graph
