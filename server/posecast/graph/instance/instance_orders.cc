// What game code can do to an instance.
#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/graph/compile/scope.h"
#include "posecast/graph/instance/instance.h"
#include "posecast/graph/nodes/machine/machine.h"
#include "posecast/graph/nodes/slot.h"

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

absl::Status Instance::ApplyAll(std::span<const ResolvedCommand> orders, Workspace& workspace) {
  workspace.takes_decisions = false;
  workspace.has_changed_shape = true;
  for (size_t i = 0; i < orders.size(); ++i) {
    const auto* change = std::get_if<ChangeProgram>(&orders[i]);
    POSECAST_TRY(change != nullptr ? Change(*change, orders.subspan(i + 1), workspace) : Apply(orders[i], workspace));
  }
  workspace.events.set_keeps_feet(ReadsFeet());
  return absl::OkStatus();
}

absl::Status Instance::WeighAttachedLayer(const SetLayerWeight& set) {
  std::vector<std::string> names;
  std::ranges::transform(program_->layer_weights, std::back_inserter(names), kKeyOf);
  for (size_t slot = 0; slot < attachments_.size(); ++slot) {
    const Attachment& attached = attachments_[slot];
    if (attached.program == nullptr) continue;
    for (const auto& [name, field] : attached.program->layer_weights) {
      if (names.emplace_back(program_->slots[slot].name + '/' + name) != set.name) continue;
      field.In(block_.data() + attached.offset) = set.weight.value_or(kOwnWeight);
      return absl::OkStatus();
    }
  }
  return absl::NotFoundError(NoSuchName("layer", set.name, std::move(names)));
}

absl::Status Instance::Apply(const ResolvedCommand& order, Workspace& workspace) {
  if (const auto* play = std::get_if<Play>(&order)) return PlayState(*play, workspace);
  if (const auto* fill = std::get_if<FillSlot>(&order)) return Fill(*fill, workspace);
  if (const auto* set = std::get_if<SetLayerWeight>(&order)) return WeighAttachedLayer(*set);
  if (const auto* control = std::get_if<Player::Control>(&order)) {
    Context context = MakeContext(workspace);
    return program_->player->Apply(*control, context);
  }
  if (const auto* set = std::get_if<SetCells>(&order)) Set(*set);
  if (const auto* give = std::get_if<GiveWeight>(&order)) give->field.In(block_.data()) = give->weight;
  if (const auto* place = std::get_if<Place>(&order)) MoveTo(*place);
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
  VisitAll(workspace, [&](const Node& node, Context& inner, const Branch& branch) {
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
  found->machine->Switch(found->context, found->branch, {*state, play.duration});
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
  VisitAll(workspace, [&](const Node& node, Context& inner, const Branch& branch) {
    if (&node == slot.node && inner.library() == 0) running_in = branch;
  });

  const Context before = MakeContext(workspace);
  DissolveClock dissolve{};
  if (running_in && fill.duration >= kTimeTolerance) {
    dissolve = Dissolve::From(workspace, slot.node->WriteRecipe(before, workspace.NewRecipe(0, running_in->in_layer)),
                              fill.duration);
  }
  workspace.events.Drop(before.Range(slot.node->inside()));
  POSECAST_TRY(Retire(static_cast<uint8_t>(fill.slot + 1), workspace));
  ReplaceAttachment(fill.slot, fill.program);

  workspace.ForgetValues(value_cells_, program_->value_cells);
  Context after = MakeContext(workspace);
  if (running_in) slot.node->Restart(after, *running_in, {}, dissolve);
  return absl::OkStatus();
}

// The tail is in the workspace during a tick, so the block can be rebuilt without it.
void Instance::ReplaceAttachment(size_t slot, const Program* program) {
  attachments_.resize(program_->slots.size());

  std::vector<std::byte> block(block_.begin(), block_.begin() + program_->layout.bytes());
  program_->slots[slot].attached.In(block.data()) = program != nullptr ? program->id : 0;
  attachments_[slot] = {program};
  if (program != nullptr && program_->slots[slot].inherits) attachments_[slot].inherited = Inherit(*program, *program_);

  value_cells_ = program_->value_cells;
  for (size_t i = 0; i < attachments_.size(); ++i) {
    Attachment& attached = attachments_[i];

    if (attached.program == nullptr) continue;
    const std::byte* fields = i == slot ? attached.program->initial_state.data() : block_.data() + attached.offset;
    attached.offset = static_cast<uint32_t>(block.size());
    attached.first_value = value_cells_;
    block.insert(block.end(), fields, fields + attached.program->layout.bytes());
    value_cells_ += attached.program->value_cells;
  }
  block_ = std::move(block);
  tail_offset_ = static_cast<uint32_t>(block_.size());
  ListLibraries();
}

absl::Status Instance::Change(const ChangeProgram& change, std::span<const ResolvedCommand> later,
                              Workspace& workspace) {
  if (change.reloaded && !IsOutdated([&](const Program& program) { return change.reloaded->VersionOf(program); }))
    return absl::OkStatus();
  DissolveClock dissolve{};
  if (change.duration >= kTimeTolerance)
    dissolve = Dissolve::From(workspace, DescribeLoaded(workspace.NewRecipe(0, false), workspace), change.duration);
  const bool has_same_skeleton = SameSkeleton(program_->rig->skeleton(), change.program->rig->skeleton());
  if (!has_same_skeleton) {
    workspace.frozen.Clear();
    retired_.clear();
  }
  if (change.reloaded && has_same_skeleton) {
    dissolve = StateLayout::kDissolve.In(block_.data());
    workspace.arcs.ForgetSites();
  } else {
    workspace.arcs.arcs.clear();
  }
  change.reloaded ? workspace.events.Orphan() : workspace.events.EndAllWindows();
  for (size_t library = 0; library <= attachments_.size(); ++library)
    POSECAST_TRY(Retire(static_cast<uint8_t>(library), workspace));

  const Instance old =
      std::exchange(*this, Instance(*change.program, placement(), StateLayout::kSeed.In(block_.data()), {}));
  TakeOverFrom(old, change.reloaded.get());
  // Parameters that are set straight afterwards are in force when the graph starts.
  for (; !later.empty() && std::holds_alternative<SetCells>(later.front()); later = later.subspan(1))
    Set(std::get<SetCells>(later.front()));
  StateLayout::kDissolve.In(block_.data()) = dissolve;

  workspace.events.Follow(*program_);
  workspace.ForgetValues(value_cells_);
  Context context = MakeContext(workspace);
  change.reloaded ? Resume(old, workspace) : program_->root->Start(context, {}, {});
  return absl::OkStatus();
}

void Instance::TakeOverFrom(const Instance& old, const Catalog* reloaded) {
  const std::byte* fields = old.block_.data();
  StateLayout::kRate.In(block_.data()) = old.rate();
  StateLayout::kTick.In(block_.data()) = StateLayout::kTick.In(fields);
  StateLayout::kTeleports.In(block_.data()) = old.teleports();
  retired_ = old.retired_;
  ListLibraries();

  const bool has_same_joints = SameSkeleton(old.program_->rig->skeleton(), program_->rig->skeleton());
  for (const Parameter& parameter : program_->parameters) {
    const Parameter* from = old.program_->FindParameter(parameter.info.name);
    if (from == nullptr || !Passes(from->info.type, parameter.info.type)) continue;
    SetCells set{&parameter};
    std::copy_n(&from->cells.In(fields), CellsOf(from->info.type), set.cells.begin());
    if (has_same_joints || set.cells[3] != static_cast<double>(Target::Space::kJoint)) Set(set);
  }
  for (const auto& [name, weight] : program_->layer_weights) {
    const auto from = old.program_->layer_weights.find(name);
    if (from != old.program_->layer_weights.end()) weight.In(block_.data()) = from->second.In(fields);
  }
  for (size_t from = 0; from < old.attachments_.size(); ++from) {
    const auto slot = std::ranges::find(program_->slots, old.program_->slots[from].name, &Slot::name);
    const Program* attached = old.attachments_[from].program;
    if (attached != nullptr && reloaded != nullptr) attached = reloaded->VersionOf(*attached);
    if (slot != program_->slots.end() &&
        (attached == nullptr ? has_same_joints : SameSkeleton(attached->rig->skeleton(), program_->rig->skeleton())))
      ReplaceAttachment(slot - program_->slots.begin(), attached);
  }
}

// A program that is about to stop running keeps a library for as long as frozen poses have its clips.
absl::Status Instance::Retire(uint8_t library, Workspace& workspace) {
  if (!workspace.frozen.Uses(library)) return absl::OkStatus();
  const Program* program = &ProgramOf(library);
  auto place = std::ranges::find(retired_, program);
  if (place == retired_.end()) place = std::ranges::find(retired_, nullptr);
  const size_t index = place - retired_.begin();
  if (kFirstRetired + index > UINT8_MAX) {
    return absl::ResourceExhaustedError(fmt::format("this character is still fading from {} other graphs", index));
  }
  if (index == retired_.size()) retired_.emplace_back();
  retired_[index] = program;
  workspace.frozen.Renumber(library, static_cast<uint8_t>(kFirstRetired + index));
  return absl::OkStatus();
}

void Instance::ReleaseRetired(const FrozenPoses& frozen) {
  for (size_t index = 0; index < retired_.size(); ++index) {
    if (!frozen.Uses(static_cast<uint8_t>(kFirstRetired + index))) retired_[index] = nullptr;
  }
  while (!retired_.empty() && retired_.back() == nullptr) retired_.pop_back();
  ListLibraries();
}

void Instance::ListLibraries() {
  const auto add = [&](const Program* program) {
    libraries_.push_back(program != nullptr ? &program->library : nullptr);
    if (program != nullptr && program != program_) other_owners_.push_back(program->shared_from_this());
  };
  const ptrdiff_t earlier_owners = std::ssize(other_owners_);
  libraries_.clear();
  add(program_);
  for (const Attachment& attached : attachments_) add(attached.program);
  if (!retired_.empty()) libraries_.resize(kFirstRetired);
  std::ranges::for_each(retired_, add);
  other_owners_.erase(other_owners_.begin(), other_owners_.begin() + earlier_owners);
}

}  // namespace posecast::graph
