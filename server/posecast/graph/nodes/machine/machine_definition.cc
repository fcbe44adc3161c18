#include "posecast/graph/nodes/machine/machine_definition.h"

#include <algorithm>

#include <absl/strings/match.h>
#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/diagnostics/names.h"
#include "posecast/graph/nodes/kinds.h"

namespace posecast::graph {
namespace {

using NameList = google::protobuf::RepeatedPtrField<std::string>;

// Compiles the state's graph events. `source` is MACHINE/STATE.
void CompileStateEvents(const std::string& source, const v1::State& message, const NodeCompiler& compiler,
                        State& state) {
  using enum EventType::Cause;
  const auto compile = [&](std::string_view key, const NameList& names, EventType::Cause cause) {
    std::vector<uint32_t> events(names.size());
    for (int i = 0; i < names.size(); ++i)
      events[i] = compiler.AddGraphEvent(names[i], cause, source, compiler[key][i]);
    return events;
  };
  state.on_enter = compile("on_enter", message.on_enter(), kEnter);
  state.on_settle = compile("on_settle", message.on_settle(), kSettle);
  state.on_exit = compile("on_exit", message.on_exit(), kExit);
  state.tags = compile("tags", message.tags(), kTag);
  for (int i = 0; i < message.timed_size(); ++i) {
    const NodeCompiler part = compiler.Part("timed", i);
    const double time = part.CheckedSeconds("time", message.timed(i).time());
    const uint32_t event = part.AddGraphEvent(message.timed(i).name(), kTimed, source, part["name"]);
    if (message.timed(i).repeat()) {
      state.repeating.push_back({time, event, part.AddField<double>("next_loop", kAnyCount)});
      part.KeepInReload(state.repeating.back().next_loop, Digest().AddText(message.timed(i).name()).Add(time).value());
    } else {
      state.timed.push_back({time, event});
    }
  }
  state.samples_while_active = !state.tags.empty() || !state.timed.empty();
}

// Compiles the pose and events of the state `name`. `machine` is its machine's name. Transitions are added later.
State CompileState(const std::string& machine, const std::string& name, const v1::State& message,
                   const NodeCompiler& compiler) {
  if (name.empty() || name == "exit" || name == "*") {
    compiler.Error(compiler.source(), fmt::format("a state cannot be named {}", Quoted(name)));
  }
  const size_t sync_members_before = compiler.compilation().sync_members;
  State state{.name = name, .pose = message.has_pose() ? compiler.Input("pose", message.pose(), nullptr) : MakeOff()};
  state.origins = {compiler.origin(), compiler.next_origin()};
  state.has_sync_member = compiler.compilation().sync_members > sync_members_before;
  CompileStateEvents(machine + '/' + name, message, compiler, state);
  return state;
}

// Returns the index of the named state, or nothing after reporting an error.
std::optional<uint16_t> RequireState(const MachineDefinition& machine, const std::string& name, const Source& where,
                                     const NodeCompiler& compiler) {
  const std::optional<uint16_t> state = machine.FindState(name);
  if (!state)
    compiler.Error(where, [&] {
      return name.empty() ? "a state must be named here" : NoSuch("state", name, machine.states, &State::name);
    });
  return state;
}

// Returns the states that the transition leaves, each once.
std::vector<uint16_t> SourcesOf(const MachineDefinition& machine, const v1::Transition& message, uint16_t to,
                                const NodeCompiler& compiler) {
  const bool from_any = std::ranges::find(message.from(), "*") != message.from().end();
  if (message.from().empty()) compiler.Error(compiler["from"], "a transition needs 'from'");
  if (!from_any && !message.except().empty()) compiler.Error(compiler["except"], R"('except' needs "from": "*")");

  std::vector<bool> is_excluded(from_any ? machine.states.size() : 0);
  if (from_any && to != Transition::kExit && !message.to_self()) is_excluded[to] = true;
  for (int i = 0; i < message.except_size(); ++i) {
    const auto state = RequireState(machine, message.except(i), compiler["except"][i], compiler);
    if (state && from_any) is_excluded[*state] = true;
  }
  std::vector<uint16_t> sources;
  for (size_t state = 0; state < is_excluded.size(); ++state) {
    if (!is_excluded[state]) sources.push_back(static_cast<uint16_t>(state));
  }
  for (int i = 0; i < message.from_size(); ++i) {
    if (message.from(i) == "*") continue;
    const auto state = RequireState(machine, message.from(i), compiler["from"][i], compiler);
    if (state && (!from_any || is_excluded[*state])) sources.push_back(*state);
  }
  std::ranges::sort(sources);
  sources.erase(std::ranges::unique(sources).begin(), sources.end());
  return sources;
}

// Compiles a transition into `machine`, and unless it is muted, adds it to each source state's `transitions_out`.
void AddTransition(MachineDefinition& machine, const v1::Transition& message, const NodeCompiler& compiler) {
  Transition& transition = machine.transitions.emplace_back();
  if (machine.FindState(message.to()) || !absl::EqualsIgnoreCase(message.to(), "exit")) {
    transition.to = RequireState(machine, message.to(), compiler["to"], compiler).value_or(Transition::kExit);
  }
  if (message.has_when()) transition.when = compiler.When(message.when(), transition.latches);
  transition.exit_time = compiler.CheckedSeconds("exit_time", message.exit_time());
  transition.duration = compiler.CheckedSeconds("duration", message.duration());
  transition.duration_fraction = compiler.CheckedSeconds("duration_fraction", message.duration_fraction());
  transition.offset = compiler.CheckedSeconds("offset", message.offset());
  transition.ease = static_cast<Ease>(std::max<int>(message.ease(), v1::EASE_LINEAR) - v1::EASE_LINEAR);
  transition.syncs = message.sync();
  transition.is_early = message.early() && !transition.when.uses.samples;
  if (message.early() && !transition.is_early) {
    compiler.diagnostics().Advise(compiler["early"],
                                  "this transition reads events, which come later in the tick, so it cannot be early");
  }
  transition.takes_motion = message.root_motion() == v1::FADE_MOTION_TARGET;
  transition.is_inertial = message.fade_kind() == v1::FADE_INERTIAL;
  if (transition.is_inertial && transition.ease != Ease::kLinear && transition.ease != kInertialEase)
    compiler.diagnostics().Warning(compiler["ease"], "an inertial fade has a curve of its own, so this has no effect");

  const std::vector<uint16_t> sources = SourcesOf(machine, message, transition.to, compiler);
  if (message.mute()) return;
  for (const uint16_t state : sources) {
    machine.states[state].transitions_out.push_back(static_cast<uint32_t>(machine.transitions.size() - 1));
    ++compiler.compilation().size;
    machine.states[state].has_early_transition |= transition.is_early;
  }
}

// Returns the progress that the source state must reach before anything else in `transition` is tested: the exit time,
// or 1 if the first clause is `finished`. Returns 0 if there is neither.
double AwaitedProgress(const Transition& transition) {
  if (transition.exit_time > 0) return transition.exit_time;
  return !transition.when.clauses.empty() && transition.when.clauses.front().is_finished ? 1 : 0;
}

// Builds a fast test (see decision.h) that gives the index of the first of the state's transitions that might be taken.
// The test looks only at the first clause of each condition. With `skips_waiting`, it also skips the transitions that
// wait for some progress.
Decision DecideFirstCandidate(const State& state, const MachineDefinition& machine, const Program& program,
                              bool skips_waiting) {
  constexpr size_t kMaxGuards = 16;
  std::vector<Decision> guards;
  for (const uint32_t transition_index : state.transitions_out) {
    const Transition& transition = machine.transitions[transition_index];
    const std::vector<Condition::Clause>& clauses = transition.when.clauses;
    Decision guard = clauses.empty() ? Decision() : DecisionOfBool(clauses.front().expression, program);
    if (skips_waiting && AwaitedProgress(transition) > 0) guard = Answer(0);
    if (guard.empty() || guards.size() == kMaxGuards) break;
    guards.push_back(std::move(guard));
  }
  Decision first = Answer(static_cast<double>(guards.size()));
  for (size_t i = guards.size(); i-- > 0;) first = Choose(guards[i], Answer(static_cast<double>(i)), first);
  return first;
}

// Fills in the state's `first_candidate`, `first_candidate_while_waiting` and `least_awaited_progress`.
void BuildDecisions(State& state, const MachineDefinition& machine, const Program& program) {
  state.first_candidate = DecideFirstCandidate(state, machine, program, false);
  for (const uint32_t transition_index : state.transitions_out) {
    const double awaited = AwaitedProgress(machine.transitions[transition_index]);
    if (awaited > 0 && (state.least_awaited_progress == 0 || awaited < state.least_awaited_progress))
      state.least_awaited_progress = awaited;
  }
  if (state.least_awaited_progress > 0)
    state.first_candidate_while_waiting = DecideFirstCandidate(state, machine, program, true);
}

}  // namespace

MachineDefinition::MachineDefinition(const v1::MachineNode& message, const NodeCompiler& compiler) {
  name = compiler.ClaimName("machine", message.has_name() ? message.name() : "main");
  compiler.compilation().event_order.MarkChoice(compiler.origin());
  if (message.states().empty() || message.states_size() > kMaxStates || message.transitions_size() > kMaxTransitions) {
    compiler.Error(compiler["states"], fmt::format("a machine needs 1 to {} 'states', and has at most {} transitions",
                                                   kMaxStates, kMaxTransitions));
    return;
  }

  const int errors_before = compiler.diagnostics().error_count();
  const NodeCompiler all_states = compiler.Part("states");
  for (const auto* entry : SortedByKey(message.states())) {
    states.push_back(CompileState(name, entry->first, entry->second, all_states.Part(entry->first).WithNewOrigin()));
  }
  if (message.has_initial()) {
    initial = RequireState(*this, message.initial(), compiler["initial"], compiler).value_or(0);
  } else {
    compiler.Error(compiler.source(), "a machine needs an 'initial' state");
  }
  for (int i = 0; i < message.entry_size(); ++i) {
    const v1::MachineNode::Entry& entry = message.entry(i);
    const NodeCompiler part = compiler.Part("entry", i);
    entries.push_back({RequireState(*this, entry.to(), part["to"], part).value_or(0),
                       part.Bool("when", entry.has_when(), entry.when(), true)});
  }
  for (int i = 0; i < message.transitions_size(); ++i) {
    AddTransition(*this, message.transitions(i), compiler.Part("transitions", i));
  }
  POSECAST_ASSERT(std::ranges::is_sorted(states, {}, &State::name));
  for (State& state : states) BuildDecisions(state, *this, compiler.program());
  if (compiler.diagnostics().gives_advice() && compiler.diagnostics().error_count() == errors_before)
    AdviseOn(*this, message, compiler);
}

std::optional<uint16_t> MachineDefinition::FindState(std::string_view state) const {
  const auto found = std::ranges::lower_bound(states, state, std::less(), &State::name);
  if (found == states.end() || found->name != state) return std::nullopt;
  return static_cast<uint16_t>(found - states.begin());
}

}  // namespace posecast::graph
