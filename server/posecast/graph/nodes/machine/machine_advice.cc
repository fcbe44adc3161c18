// Advises authors of likely mistakes in the shape of a state machine.
#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "posecast/diagnostics/names.h"
#include "posecast/graph/nodes/kinds.h"
#include "posecast/graph/nodes/machine/machine_definition.h"

namespace posecast::graph {
namespace {

// Returns, for each state, whether the machine can start in it, game code may play it, or transitions lead to it.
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
    for (const uint32_t transition_index : state.transitions_out) reach(machine.transitions[transition_index].to);
  }
  return reached;
}

// Returns whether `transition` counts as a way out of a state that has finished playing. A transition from "*" that
// waits only for input, such as one to "dead", does not count.
bool IsWayOut(const Transition& transition, const v1::Transition& message) {
  const Uses& uses = transition.when.uses;
  return std::ranges::find(message.from(), "*") == message.from().end() || transition.exit_time > 0 ||
         uses.source_state || uses.samples || !message.has_when();
}

}  // namespace

void AdviseOn(const MachineDefinition& machine, const v1::MachineNode& message, const NodeCompiler& compiler) {
  const std::vector<bool> reached = ReachableStates(machine, message);
  const auto leads_on = [&](uint32_t transition_index) {
    return IsWayOut(machine.transitions[transition_index], message.transitions(static_cast<int>(transition_index)));
  };
  for (size_t index = 0; index < machine.states.size(); ++index) {
    const State& state = machine.states[index];
    const Source where = compiler["states"][state.name];
    if (!reached[index]) {
      compiler.diagnostics().Advise(
          where, fmt::format(R"(state {} is unreachable; if game code plays it, give it "external": true)",
                             Quoted(state.name)));
    }
    if (state.pose->plays_once() && std::ranges::none_of(state.transitions_out, leads_on) &&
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
