// What game code can ask of an instance.
#include <fmt/format.h>

#include "posecast/graph/instance/instance.h"
#include "posecast/graph/nodes/machine/machine.h"
#include "posecast/graph/runtime/tail.h"

namespace posecast::graph {
namespace {

using ReadValue = absl::FunctionRef<Value(ParameterType type, const double* cells)>;

std::vector<Explanation::Clause> ExplainClauses(const Transition& transition, const Context& context,
                                                const SourceState& source, ReadValue read) {
  std::vector<Explanation::Clause> clauses;
  if (transition.exit_time > 0) {
    const Timing played = source.pose->timing(context);
    clauses.push_back({fmt::format("exit_time {}", transition.exit_time),
                       played.HasReached(transition.exit_time),
                       {{"progress", played.progress}}});
  }
  for (const Condition::Clause& clause : transition.when.clauses) {
    clauses.push_back({clause.text, Holds(clause.expression, context, &source)});
    for (const uint32_t index : clause.readings) {
      const Reading& reading = context.program().readings[index];
      Cells cells{};
      Evaluate(reading.expression, context, &source, cells.data());
      clauses.back().reads.push_back({reading.name, read(reading.type, cells.data())});
    }
  }
  return clauses;
}

}  // namespace

void Instance::VisitStates(Workspace& workspace, StateVisitor visit) const {
  VisitAll(workspace, [&](const Node& node, Context& context, const Branch& branch) {
    const Machine* machine = node.AsMachine();
    if (machine != nullptr && !branch.outgoing)
      visit(SlotOf(context.library()), machine->definition().name, machine->active_state(context).name);
  });
}

void Instance::VisitWindows(WindowVisitor visit) const {
  for (const KeptWindow& window : Tail(block_.data(), tail_offset_).windows()) {
    visit(SlotOf(window.key.library), *ProgramOf(window.key.library).event_types[window.key.type], window);
  }
}

void Instance::VisitPrograms(absl::FunctionRef<void(uint8_t library, const Program& program)> visit) const {
  const auto visit_if_there = [&](size_t library, const Program* program) {
    if (program != nullptr) visit(static_cast<uint8_t>(library), *program);
  };
  visit(0, *program_);
  for (size_t slot = 0; slot < attachments_.size(); ++slot) visit_if_there(1 + slot, attachments_[slot].program);
  for (size_t index = 0; index < retired_.size(); ++index) visit_if_there(kFirstRetired + index, retired_[index]);
}

void Instance::VisitCurves(Workspace& workspace,
                           absl::FunctionRef<void(const FloatCurve& curve, double value)> visit) const {
  VisitAll(workspace, [&](const Node& node, Context& context, const Branch& branch) {
    const auto [clip, time] = node.playhead(context);
    if (clip == nullptr || branch.silent || branch.weight == 0) return;
    for (const FloatCurve& curve : clip->curves) visit(curve, branch.weight * curve.At(time));
  });
}

Playhead Instance::Shown(Workspace& workspace) const {
  Playhead shown;
  VisitAll(workspace, [&](const Node& node, Context& context, const Branch& branch) {
    if (const Playhead playhead = node.playhead(context); playhead.clip != nullptr && branch.dominant) shown = playhead;
  });
  return shown;
}

Value Instance::ValueOf(ParameterType type, const double* cells, const Program& owner, NameOfId name_of_id) const {
  return FromCells(type, cells, program_->rig->skeleton(), [&](uint64_t id) {
    for (const Program* program : {&owner, program_}) {
      if (const auto known = program->ids.find(id); known != program->ids.end()) return known->second;
    }
    return id == 0 ? "" : name_of_id(id);
  });
}

CharacterState Instance::Report(Workspace& workspace, NameOfId name_of_id) const {
  CharacterState state{.graph = program_->name, .placement = placement(), .rate = rate()};
  for (const Parameter& parameter : program_->parameters)
    state.parameters.push_back({parameter.info.name, Get(parameter, name_of_id)});
  VisitAll(workspace, [&](const Node& node, Context& context, const Branch& branch) {
    const Machine* machine = node.AsMachine();
    if (machine != nullptr && !branch.outgoing) state.machines.push_back(machine->Report(context, Prefix(context)));
  });
  VisitWindows([&](const std::string* slot, const EventType& type, const KeptWindow& window) {
    state.windows.push_back({type.name, type.kind, window.progress, window.weight, SourceOf(type, slot)});
  });
  VisitCurves(workspace, [&](const FloatCurve& curve, double value) { state.curves[curve.name] += value; });
  if (const auto [clip, time] = Shown(workspace); clip != nullptr) state.clip = {clip->name, time};
  return state;
}

Explanation Instance::Explain(Workspace& workspace, NameOfId name_of_id) const {
  Explanation explanation;
  VisitAll(workspace, [&](const Node& node, Context& context, const Branch& branch) {
    node.VisitParts(context, branch,
                    [&](std::string_view kind, const std::string& name, double weight, std::optional<double> seconds) {
                      if (weight > 0)
                        explanation.weights.push_back({std::string(kind), Prefix(context) + name, weight, seconds});
                    });
    const auto [clip, time] = node.playhead(context);
    if (clip != nullptr && branch.weight > 0) explanation.weights.push_back({"clip", clip->name, branch.weight, time});
    for (const auto& [scope, pointer] : node.written_at()) {
      explanation.nodes.push_back(
          {Prefix(context) + scope, pointer, branch.weight, clip != nullptr ? std::optional(time) : std::nullopt});
    }
  });

  const auto explain = [&](const Machine& machine, const Context& context) {
    const MachineDefinition& definition = machine.definition();
    const State& state = machine.active_state(context);
    const auto read = [&](ParameterType type, const double* cells) {
      return ValueOf(type, cells, context.program(), name_of_id);
    };
    for (const uint32_t way_out : state.ways_out) {
      const Transition& transition = definition.transitions[way_out];
      explanation.transitions.push_back(
          {Prefix(context) + definition.name, state.name,
           transition.to == Transition::kExit ? "exit" : definition.states[transition.to].name,
           ExplainClauses(transition, context, machine.source_state(context), read), way_out});
    }
  };
  // Conditions read the events that have been sampled before them, so a copy advances by no time to sample those.
  const absl::FunctionRef<void(const Machine&, const Context&)> on_transitions = explain;
  const Instance copy = *this;
  copy.BeginTick(workspace);
  Context context = copy.MakeContext(workspace);
  workspace.takes_decisions = false;
  workspace.on_transitions = &on_transitions;
  program_->root->Advance(context, {});
  workspace.on_transitions = nullptr;
  return explanation;
}

}  // namespace posecast::graph
