#include "posecast/graph/instance/resolved_command.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/graph/instance/instance_state.h"
#include "posecast/graph/instance/program_change.h"
#include "posecast/graph/limits.h"
#include "posecast/graph/nodes/machine/machine.h"
#include "posecast/graph/nodes/slot.h"
#include "posecast/rig/references.h"

namespace posecast::graph {
namespace {

// The most assignments that SimpleCommands reserves room for in advance.
constexpr size_t kUsualAssignments = 16;

// Fails unless `value` is from 0 to `highest`. `what` names the value in the error.
absl::Status CheckRange(std::string_view what, double value, double highest) {
  if (value >= 0 && value <= highest) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("{} must be from 0 to {:.0f}, not {}", what, highest, value));
}

// Fails unless `duration` is a valid length for a fade, in seconds.
absl::Status CheckFade(double duration) { return CheckRange("a fade's duration", duration, kMaxSeconds); }

DissolveClock::Kind DissolveKindOf(FadeKind fade) {
  return fade == FadeKind::kInertial ? DissolveClock::Kind::kInertial : DissolveClock::Kind::kCross;
}

// Returns the index of the slot `name` in `program.slots`, or a NOT_FOUND error.
absl::StatusOr<size_t> FindSlot(const std::string& name, const Program& program) {
  const auto slot = std::ranges::find(program.slots, name, &Slot::name);
  if (slot == program.slots.end()) return absl::NotFoundError(NoSuch("slot", name, program.slots, &Slot::name));
  return slot - program.slots.begin();
}

// Returns whether `position` is within kMaxDistance of the world's origin.
bool IsWithinMaxDistance(const glm::dvec3& position) {
  return glm::dot(position, position) <= kMaxDistance * kMaxDistance;
}

// Returns whether the quaternion's length is between 0.5 and 1.5.
bool IsNearUnit(const glm::dquat& rotation) {
  const double square = glm::dot(rotation, rotation);
  return square > 0.25 && square < 2.25;
}

// Resolves a graph command with its handler, which is the alternative of ResolvedCommand at `kIndex` or a later one.
template <size_t kIndex = 0, typename C>
absl::StatusOr<ResolvedCommand> ResolveWithHandler(const C& command, const Program& program, const Catalog& catalog) {
  static_assert(kHandlerCount<C, ResolvedCommand> == 1, "a graph command must have exactly one handler");
  using Handler = std::variant_alternative_t<kIndex, ResolvedCommand>;
  if constexpr (Resolves<Handler, C>) {
    POSECAST_ASSIGN(Handler resolved, Handler::Resolve(command, program, catalog));
    return ResolvedCommand(std::move(resolved));
  } else {
    return ResolveWithHandler<kIndex + 1>(command, program, catalog);
  }
}

}  // namespace

absl::StatusOr<SetCells> SetCells::Resolve(const SetParameter& set, const Program& program,
                                           const Catalog& /*catalog*/) {
  return graph::Resolve(set, program);
}

absl::Status SetCells::Apply(const CommandTarget& target) const {
  target.state.block.SetParameter(target.state.programs.main(), *parameter, cells);
  return absl::OkStatus();
}

absl::StatusOr<MoveCharacter> MoveCharacter::Resolve(const Place& place, const Program& /*program*/,
                                                     const Catalog& /*catalog*/) {
  MoveCharacter resolved{place};
  POSECAST_ASSIGN(resolved.place.placement, graph::Resolve(place.placement));
  return resolved;
}

absl::Status MoveCharacter::Apply(const CommandTarget& target) const {
  target.state.block.MoveTo(place);
  return absl::OkStatus();
}

absl::StatusOr<SetPlaybackRate> SetPlaybackRate::Resolve(const SetRate& set, const Program& /*program*/,
                                                         const Catalog& /*catalog*/) {
  POSECAST_TRY(CheckRange("a playback rate", set.rate, kMaxRate));
  return SetPlaybackRate{set.rate};
}

absl::Status SetPlaybackRate::Apply(const CommandTarget& target) const {
  target.state.block[StateLayout::kRate] = rate;
  return absl::OkStatus();
}

absl::StatusOr<double> CheckScale(double scale) {
  if (scale >= kMinCharacterScale && scale <= kMaxCharacterScale) return scale;
  return absl::InvalidArgumentError(
      fmt::format("a character's scale must be from {} to {}, not {}", kMinCharacterScale, kMaxCharacterScale, scale));
}

absl::StatusOr<Resize> Resize::Resolve(const SetScale& set, const Program& /*program*/, const Catalog& /*catalog*/) {
  POSECAST_ASSIGN(const double scale, CheckScale(set.scale));
  return Resize{scale};
}

absl::Status Resize::Apply(const CommandTarget& target) const {
  target.state.scale = scale;
  return absl::OkStatus();
}

absl::StatusOr<EnterState> EnterState::Resolve(const Play& play, const Program& /*program*/,
                                               const Catalog& /*catalog*/) {
  POSECAST_TRY(CheckFade(play.duration));
  return EnterState{play};
}

absl::Status EnterState::Apply(const CommandTarget& target) const {
  struct RunningMachine {
    std::string name;
    const Machine* machine;
    Context context;
    Branch branch;
  };
  std::vector<RunningMachine> running;
  target.state.VisitRunningNodes(target.workspace, [&](const Node& node, Context& context, const Branch& branch) {
    const Machine* machine = node.AsMachine();
    if (machine == nullptr || branch.outgoing) return;
    running.push_back(
        {target.state.programs.NamePrefix(context.library()) + machine->definition().name, machine, context, branch});
  });

  const auto found = std::ranges::find(running, play.machine, &RunningMachine::name);
  if (found == running.end()) {
    return absl::FailedPreconditionError(NoSuch("running machine", play.machine, running, &RunningMachine::name));
  }
  const MachineDefinition& definition = found->machine->definition();
  const std::optional<uint16_t> state = definition.FindState(play.state);
  if (!state) return absl::NotFoundError(NoSuch("state", play.state, definition.states, &State::name));
  found->machine->Switch(found->context, found->branch,
                         {.state = *state, .duration = play.duration, .is_inertial = play.fade == FadeKind::kInertial});
  return absl::OkStatus();
}

absl::StatusOr<FillSlot> FillSlot::Resolve(const Attach& attach, const Program& program, const Catalog& catalog) {
  POSECAST_TRY(CheckFade(attach.duration));
  POSECAST_ASSIGN(const size_t index, FindSlot(attach.slot, program));
  POSECAST_ASSIGN(const Program* found, catalog.Find(attach, program));
  if (!SameSkeleton(found->rig->skeleton(), program.rig->skeleton())) {
    return absl::InvalidArgumentError(fmt::format("graph {} is for another skeleton", Quoted(attach.graph)));
  }
  return FillSlot{index, found, attach.replace, attach.duration, attach.fade};
}

absl::StatusOr<FillSlot> FillSlot::Resolve(const Detach& detach, const Program& program, const Catalog& /*catalog*/) {
  POSECAST_TRY(CheckFade(detach.duration));
  POSECAST_ASSIGN(const size_t index, FindSlot(detach.slot, program));
  return FillSlot{index, nullptr, true, detach.duration, detach.fade};
}

absl::Status FillSlot::Apply(const CommandTarget& target) const {
  InstanceState& state = target.state;
  Workspace& workspace = target.workspace;
  const Program& main = state.programs.main();
  POSECAST_ASSERT(slot < main.slots.size());
  const Slot& filled = main.slots[slot];
  const bool was_filled = state.block[filled.attached] != 0;
  if (was_filled && !replace) {
    return absl::FailedPreconditionError(
        fmt::format("slot {} is filled; detach first, or ask to replace", Quoted(filled.name)));
  }
  if (!was_filled && attached == nullptr) return absl::OkStatus();

  // If the slot's node is not running now, it starts the new graph whenever it next starts itself.
  std::optional<Branch> running_in;
  state.VisitRunningNodes(workspace, [&](const Node& node, Context& context, const Branch& branch) {
    if (&node == filled.node && context.library() == 0) running_in = branch;
  });

  const Context before = state.MakeContext(workspace);
  DissolveClock dissolve{};
  if (running_in && duration >= kTimeTolerance) {
    dissolve =
        Dissolve::From(before, *running_in,
                       {std::bind_front(&Node::WriteRecipe, filled.node), std::bind_front(&Node::Advance, filled.node)},
                       duration, DissolveKindOf(fade));
  }
  workspace.events.Drop(before.Range(filled.node->inside()));
  POSECAST_TRY(state.programs.Retire(static_cast<uint8_t>(slot + 1), workspace.frozen));
  state.programs.Attach(slot, attached, state.block);
  workspace.libraries = state.programs.libraries();
  workspace.has_changed_states = true;

  workspace.InvalidateValues(state.programs.value_cells(), main.value_cells);
  Context after = state.MakeContext(workspace);
  if (running_in) filled.node->Restart(after, *running_in, {}, dissolve);
  return absl::OkStatus();
}

absl::StatusOr<OverrideLayerWeight> OverrideLayerWeight::Resolve(const SetLayerWeight& set, const Program& program,
                                                                 const Catalog& /*catalog*/) {
  POSECAST_TRY(CheckRange("a layer's weight", set.weight.value_or(0), 1));
  const double stored = set.weight.value_or(kNoWeightOverride);
  const auto layer = program.layer_weights.find(set.name);
  if (layer == program.layer_weights.end()) return OverrideLayerWeight{std::nullopt, set.name, stored};
  return OverrideLayerWeight{layer->second, "", stored};
}

absl::Status OverrideLayerWeight::Apply(const CommandTarget& target) const {
  StateBlock& block = target.state.block;
  if (field) {
    block[*field] = weight;
    return absl::OkStatus();
  }
  const ProgramSet& programs = target.state.programs;
  std::vector<std::string> names;
  std::ranges::transform(programs.main().layer_weights, std::back_inserter(names), kKeyOf);
  for (size_t slot = 0; slot < programs.attachments().size(); ++slot) {
    const Attachment& attached = programs.attachments()[slot];
    if (attached.program == nullptr) continue;
    for (const auto& [layer, layer_field] : attached.program->layer_weights) {
      if (names.emplace_back(programs.main().slots[slot].name + '/' + layer) != name) continue;
      layer_field.In(block.data() + attached.offset) = weight;
      return absl::OkStatus();
    }
  }
  return absl::NotFoundError(NoSuchName("layer", name, std::move(names)));
}

absl::StatusOr<ChangeProgram> ChangeProgram::Resolve(const ChangeGraph& change, const Program& current,
                                                     const Catalog& catalog) {
  POSECAST_TRY(CheckFade(change.duration));
  POSECAST_ASSIGN(const Program* next, catalog.Find(change, current));
  if (change.duration > 0 && !SameSkeleton(next->rig->skeleton(), current.rig->skeleton())) {
    return absl::InvalidArgumentError(
        fmt::format("graph {} is for another skeleton, so there can be no fade to it", Quoted(change.graph)));
  }
  return ChangeProgram{next, change.duration, nullptr, change.fade};
}

absl::Status ChangeProgram::Apply(const CommandTarget& target) const {
  const auto version_of = [&](const Program& running) { return reloaded->VersionOf(running); };
  if (reloaded && !target.state.programs.IsOutdated(version_of)) return absl::OkStatus();

  // Parameters that are set straight after the change are already in force when the new graph starts.
  const auto set_parameters = [&](StateBlock& block) {
    for (const ResolvedCommand& command : target.later_commands) {
      const auto* set = std::get_if<SetCells>(&command);
      if (set == nullptr) break;
      block.SetParameter(*program, *set->parameter, set->cells);
    }
  };
  return ReplaceMainProgram(target.state, {*program, duration, DissolveKindOf(fade), reloaded.get(), set_parameters},
                            target.workspace);
}

absl::StatusOr<ControlPlayer> ControlPlayer::Resolve(const ControlClip& command, const Program& program,
                                                     const Catalog& /*catalog*/) {
  if (program.player == nullptr)
    return absl::FailedPreconditionError("this character has a graph, which chooses its clips");
  POSECAST_TRY(CheckRange("a time to seek to", command.seek.value_or(0), kMaxSeconds));
  ControlPlayer resolved{{std::nullopt, command.loop, command.reverse, command.transport, command.seek}};
  if (!command.name) return resolved;
  const std::vector<RigClip>& clips = program.rig->clips;
  const RigClip* clip = program.rig->FindClip(*command.name);
  if (clip == nullptr) return absl::NotFoundError(NoSuch("clip", *command.name, clips, &RigClip::name));
  resolved.control.clip = static_cast<uint16_t>(clip - clips.data());
  return resolved;
}

absl::Status ControlPlayer::Apply(const CommandTarget& target) const {
  const Player* player = target.state.programs.main().player;
  POSECAST_ASSERT(player != nullptr);
  Context context = target.state.MakeContext(target.workspace);
  return player->Apply(control, context);
}

absl::StatusOr<ResolvedCommand> Resolve(const Command& command, const Program& program, const Catalog& catalog) {
  const auto resolve = [&]<typename C>(const C& typed) -> absl::StatusOr<ResolvedCommand> {
    if constexpr (kIsGraphCommand<C>) {
      return ResolveWithHandler(typed, program, catalog);
    } else {
      // The world checks at compile time that it has a handler for each of these.
      return absl::InvalidArgumentError("only a world can do this");
    }
  };
  return std::visit(resolve, command);
}

absl::StatusOr<SetCells> Resolve(const SetParameter& set, const Program& program) {
  const Parameter* parameter = program.FindParameter(set.name);
  if (parameter == nullptr) {
    return absl::NotFoundError(
        NoSuch("parameter", set.name, program.parameters, [](const Parameter& known) { return known.info.name; }));
  }
  const absl::StatusOr<Cells> cells = ToCells(parameter->info.type, set.value, *program.rig);
  if (cells.ok()) return SetCells{parameter, *cells};
  return absl::Status(cells.status().code(),
                      fmt::format("parameter {} {}", Quoted(set.name), std::string(cells.status().message())));
}

absl::StatusOr<Placement> Resolve(const Placement& placement) {
  const auto& [at, q] = placement;
  if (!IsWithinMaxDistance(at)) {
    return absl::InvalidArgumentError(fmt::format("a position must be within {:g} m of the origin, not ({}, {}, {})",
                                                  kMaxDistance, at.x, at.y, at.z));
  }
  if (!IsNearUnit(q)) {
    return absl::InvalidArgumentError(
        fmt::format("a rotation must be a quaternion of length 1, not ({}, {}, {}, {})", q.x, q.y, q.z, q.w));
  }
  return Placement{at, glm::normalize(q)};
}

absl::Status ApplyCommands(std::span<const ResolvedCommand> commands, InstanceState& state, Workspace& workspace) {
  workspace.uses_decisions = false;
  workspace.has_changed_structure = true;
  for (size_t i = 0; i < commands.size(); ++i) {
    const CommandTarget target{state, workspace, commands.subspan(i + 1)};
    POSECAST_TRY(std::visit([&](const auto& handler) { return handler.Apply(target); }, commands[i]));
    workspace.libraries = state.programs.libraries();
  }
  workspace.events.set_keeps_feet(state.programs.reads_feet());
  return absl::OkStatus();
}

bool SimpleCommands::Take(std::span<const Command> commands, const Program& program) {
  const size_t before = assignments.size();
  const Placement* last_placement = nullptr;
  for (const Command& command : commands) {
    const auto* place = std::get_if<Place>(&command);
    if (place != nullptr && !place->teleport && !place->keeps_position && !place->keeps_rotation &&
        IsWithinMaxDistance(place->placement.position) && IsNearUnit(place->placement.rotation)) {
      last_placement = &place->placement;
      continue;
    }
    const auto* set = std::get_if<SetParameter>(&command);
    const Parameter* parameter = set != nullptr ? program.FindParameter(set->name) : nullptr;
    const std::optional<double> cell = parameter != nullptr ? ToCell(parameter->info.type, set->value) : std::nullopt;
    if (!cell) {
      assignments.resize(before);
      return false;
    }
    // Reserving for more parameters than are set now means that a later tick with a trigger does not allocate.
    if (assignments.capacity() == 0) assignments.reserve(std::min(program.parameters.size(), kUsualAssignments));
    Append(assignments, {parameter, *cell});
  }
  if (last_placement == nullptr) return true;
  Placement& taken = placement ? *placement : placement.emplace();
  taken.position = last_placement->position;
  taken.rotation = glm::normalize(last_placement->rotation);
  return true;
}

}  // namespace posecast::graph
