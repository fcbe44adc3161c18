#include "posecast/graph/instance/queries.h"

#include <optional>
#include <vector>

#include <fmt/format.h>

#include "posecast/base/assert.h"
#include "posecast/graph/instance/tick.h"
#include "posecast/graph/nodes/machine/machine.h"

namespace posecast::graph {
namespace {

// Converts the cells of an expression's result to a Value.
using ReadValue = absl::FunctionRef<Value(ParameterType type, const double* cells)>;

// Converts cells that belong to the program `owner` to a value. An id's name is looked for in that program, then in the
// main one, and then asked of `name_of_id`.
Value ValueOfCells(ParameterType type, const double* cells, const Program& owner, const Program& main,
                   NameOfId name_of_id) {
  return FromCells(type, cells, main.rig->skeleton(), [&](uint64_t id) {
    for (const Program* program : {&owner, &main}) {
      if (const auto known = program->ids.find(id); known != program->ids.end()) return known->second;
    }
    return id == 0 ? "" : name_of_id(id);
  });
}

// Evaluates a transition's exit time and each clause of its condition, with the values that the clause reads.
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

// Adds to `explanation` the weights of the running states, layers and clips, and of every running node.
void ExplainWeights(const InstanceState& state, Workspace& workspace, Explanation& explanation) {
  state.VisitRunningNodes(workspace, [&](const Node& node, Context& context, const Branch& branch) {
    const std::string prefix = state.programs.NamePrefix(context.library());
    node.VisitParts(context, branch,
                    [&](std::string_view kind, const std::string& name, double weight, std::optional<double> seconds) {
                      if (weight > 0)
                        explanation.weights.push_back({std::string(kind), prefix + name, weight, seconds});
                    });
    const auto [clip, time] = node.playhead(context);
    if (clip != nullptr && branch.weight > 0) explanation.weights.push_back({"clip", clip->name, branch.weight, time});
    for (const auto& [scope, pointer] : node.written_at()) {
      explanation.nodes.push_back(
          {prefix + scope, pointer, branch.weight, clip != nullptr ? std::optional(time) : std::nullopt});
    }
  });
}

// Adds to `explanation` the transitions out of each active state, with their conditions evaluated. Conditions read the
// events that were sampled earlier in the tick. So this advances a copy of the character by zero seconds to sample
// those events, and has its machines call back instead of taking transitions.
void ExplainTransitions(const InstanceState& original, Workspace& workspace, NameOfId name_of_id,
                        Explanation& explanation) {
  const ProgramSet& programs = original.programs;
  const auto explain = [&](const Machine& machine, const Context& context) {
    const MachineDefinition& definition = machine.definition();
    const State& state = machine.active_state(context);
    const auto read = [&](ParameterType type, const double* cells) {
      return ValueOfCells(type, cells, context.program(), programs.main(), name_of_id);
    };
    for (const uint32_t index : state.transitions_out) {
      const Transition& transition = definition.transitions[index];
      explanation.transitions.push_back(
          {programs.NamePrefix(context.library()) + definition.name, state.name,
           transition.to == Transition::kExit ? "exit" : definition.states[transition.to].name,
           ExplainClauses(transition, context, machine.source_state(context), read), index});
    }
  };
  const absl::FunctionRef<void(const Machine&, const Context&)> on_transitions = explain;
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): advancing changes the copy through its context.
  InstanceState copy = original;
  PrepareWorkspace(copy, workspace);
  Context context = copy.MakeContext(workspace);
  workspace.uses_decisions = false;
  workspace.on_transitions = &on_transitions;
  programs.main().root->Advance(context, {});
  workspace.on_transitions = nullptr;
}

}  // namespace

void VisitStates(const Instance& instance, Workspace& workspace, StateVisitor visit) {
  const InstanceState& state = instance.state();
  state.VisitRunningNodes(workspace, [&](const Node& node, Context& context, const Branch& branch) {
    const Machine* machine = node.AsMachine();
    if (machine != nullptr && !branch.outgoing)
      visit(state.programs.SlotName(context.library()), machine->definition().name,
            machine->active_state(context).name);
  });
}

void VisitWindows(const Instance& instance, WindowVisitor visit) {
  const ProgramSet& programs = instance.state().programs;
  for (const KeptWindow& window : instance.state().block.windows()) {
    visit(programs.SlotName(window.key.library), *programs.Running(window.key.library).event_types[window.key.type],
          window);
  }
}

void VisitCurves(const Instance& instance, Workspace& workspace, CurveVisitor visit) {
  instance.state().VisitRunningNodes(workspace, [&](const Node& node, Context& context, const Branch& branch) {
    const auto [clip, time] = node.playhead(context);
    if (clip == nullptr || branch.silent || branch.weight == 0) return;
    for (const FloatCurve& curve : clip->curves) visit(curve, branch.weight * curve.At(time));
  });
}

Playhead DominantPlayhead(const Instance& instance, Workspace& workspace) {
  Playhead last;
  instance.state().VisitRunningNodes(workspace, [&](const Node& node, Context& context, const Branch& branch) {
    if (const Playhead playhead = node.playhead(context); playhead.clip != nullptr && branch.dominant) last = playhead;
  });
  return last;
}

Value GetParameter(const Instance& instance, const Parameter& parameter, NameOfId name_of_id) {
  const Program& program = instance.program();
  POSECAST_ASSERT(program.Owns(parameter));
  return ValueOfCells(parameter.info.type, &instance.state().block[parameter.cells], program, program, name_of_id);
}

CharacterState ReportState(const Instance& instance, Workspace& workspace, NameOfId name_of_id) {
  const InstanceState& state = instance.state();
  CharacterState report{.graph = instance.program().name,
                        .placement = instance.placement(),
                        .rate = instance.rate(),
                        .scale = instance.scale(),
                        .rig = instance.program().rig->info.name,
                        .is_face_up = state.posture.is_face_up};
  for (const Parameter& parameter : instance.program().parameters)
    report.parameters.push_back({parameter.info.name, GetParameter(instance, parameter, name_of_id)});
  state.VisitRunningNodes(workspace, [&](const Node& node, Context& context, const Branch& branch) {
    const Machine* machine = node.AsMachine();
    if (machine != nullptr && !branch.outgoing)
      report.machines.push_back(machine->Report(context, state.programs.NamePrefix(context.library())));
  });
  VisitWindows(instance, [&](const std::string* slot, const EventType& type, const KeptWindow& window) {
    report.windows.push_back({type.name, type.kind, window.progress, window.weight, SourceOf(type, slot)});
  });
  VisitCurves(instance, workspace, [&](const FloatCurve& curve, double value) { report.curves[curve.name] += value; });
  if (const auto [clip, time] = DominantPlayhead(instance, workspace); clip != nullptr)
    report.clip = {clip->name, time};
  return report;
}

Explanation Explain(const Instance& instance, Workspace& workspace, NameOfId name_of_id) {
  Explanation explanation;
  ExplainWeights(instance.state(), workspace, explanation);
  ExplainTransitions(instance.state(), workspace, name_of_id, explanation);
  return explanation;
}

}  // namespace posecast::graph
