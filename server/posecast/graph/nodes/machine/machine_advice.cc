#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "posecast/diagnostics/names.h"
#include "posecast/graph/nodes/kinds.h"
#include "posecast/graph/nodes/machine/machine_definition.h"

namespace posecast::graph {
namespace {

std::vector<bool> ReachableStates(const MachineDefinition& machine, const v1::MachineNode& message) {
  std::vector<bool> reached(machine.states.size());
  std::vector<size_t> unvisited;
  const auto reach = [&](size_t state) {
    if (state == Transition::kExit || reached[state]) return;
    reached[state] = true;
    unvisited.push_back(state);
  };
  reach(machine.initial);
  for (const MachineDefinition::Entry& entry : machine.entries) reach(entry.to);
  for (size_t state = 0; state < machine.states.size(); ++state) {
    if (message.states().at(machine.states[state].name).external()) reach(state);
  }
  while (!unvisited.empty()) {
    const State& state = machine.states[unvisited.back()];
    unvisited.pop_back();
    for (const uint32_t way_out : state.ways_out) reach(machine.transitions[way_out].to);
  }
  return reached;
}

// A transition from any state that waits only for input, such as one to "dead", is no way on from a finished swing.
bool LeadsOn(const Transition& transition, const v1::Transition& message) {
  const Uses& uses = transition.when.uses;
  return std::ranges::find(message.from(), "*") == message.from().end() || transition.exit_time > 0 ||
         uses.source_state || uses.samples || !message.has_when();
}

}  // namespace

void AdviseOn(const MachineDefinition& machine, const v1::MachineNode& message, const NodeCompiler& compiler) {
  const std::vector<bool> reached = ReachableStates(machine, message);
  const auto leads_on = [&](uint32_t way_out) {
    return LeadsOn(machine.transitions[way_out], message.transitions(static_cast<int>(way_out)));
  };
  for (size_t index = 0; index < machine.states.size(); ++index) {
    const State& state = machine.states[index];
    const Source where = compiler["states"][state.name];
    if (!reached[index]) {
      compiler.diagnostics().Advise(
          where, fmt::format(R"(state {} is unreachable; if game code plays it, give it "external": true)",
                             Quoted(state.name)));
    }
    if (state.pose->plays_once() && std::ranges::none_of(state.ways_out, leads_on) &&
        !message.states().at(state.name).final()) {
      compiler.diagnostics().Advise(
          where,
          fmt::format(
              R"(state {} plays once and has no way out; add a transition when 'finished', or give it "final": true)",
              Quoted(state.name)));
    }
  }
}

}  // namespace posecast::graph
