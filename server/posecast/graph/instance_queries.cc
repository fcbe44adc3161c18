// What game code can ask of an instance.
#include <fmt/format.h>

#include "posecast/graph/instance.h"
#include "posecast/graph/nodes/machine.h"
#include "posecast/graph/tail.h"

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
      clauses.back().readings.push_back({reading.name, read(reading.type, cells.data())});
    }
  }
  return clauses;
}

}  // namespace

void Instance::VisitStates(Workspace& workspace, StateVisitor visit) const {
  VisitAll(workspace, [&](const Node& node, Context& context, const Branch& branch) {
    const Machine* machine = node.AsMachine();
    if (machine != nullptr && !branch.outgoing)
      visit(Prefix(context), machine->definition().name, machine->active_state(context).name);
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
  for (const auto& [info, cells, trigger, is_read] : program_->parameters) {
    state.parameters.push_back({info.name, ValueOf(info.type, &cells.In(block_.data()), *program_, name_of_id)});
  }
  for (const auto& [key, progress, weight] : Tail(block_.data(), tail_offset_).windows()) {
    const EventType& type = *ProgramOf(key.library).event_types[key.type];
    const std::string* slot = key.library == 0 ? nullptr : &program_->slots[key.library - 1].name;
    state.windows.push_back({type.name, type.kind, progress, weight, SourceOf(type, slot)});
  }
  VisitAll(workspace, [&](const Node& node, Context& context, const Branch& branch) {
    if (const Machine* machine = node.AsMachine(); machine != nullptr && !branch.outgoing)
      state.states.push_back(machine->Report(context, Prefix(context)));
    const auto [clip, time] = node.playhead(context);
    if (clip == nullptr || branch.silent || branch.weight == 0) return;
    for (const FloatCurve& curve : clip->curves) state.curves[curve.name] += branch.weight * curve.At(time);
  });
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
           ExplainClauses(transition, context, machine.source_state(context), read)});
    }
  };
  // Conditions read the events that have been sampled before them, so a copy advances by no time to sample those.
  const absl::FunctionRef<void(const Machine&, const Context&)> on_transitions = explain;
  const Instance copy = *this;
  copy.BeginTick(workspace);
  Context context = copy.MakeContext(workspace);
  workspace.on_transitions = &on_transitions;
  program_->root->Advance(context, {});
  workspace.on_transitions = nullptr;
  return explanation;
}

}  // namespace posecast::graph
