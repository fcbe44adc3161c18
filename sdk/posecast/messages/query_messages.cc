#include "posecast/messages/query_messages.h"

#include "posecast/base/status_macros.h"
#include "posecast/messages/messages.h"
#include "posecast/v1/query.pb.h"
#include "posecast/v1/status.pb.h"

namespace posecast::wire {
namespace {

using Names = std::vector<std::string>;

void WriteNames(const Names& names, Repeated<std::string>& out) { out.Add(names.begin(), names.end()); }
Names ReadNames(const Repeated<std::string>& names) { return {names.begin(), names.end()}; }

void WriteMachine(const MachineState& machine, v1::MachineState& out) {
  out.set_machine(machine.machine);
  out.set_state(machine.state);
  out.set_seconds(machine.seconds);
  out.set_progress(machine.progress);
  out.set_normalized_time(machine.normalized_time);
  if (!machine.transition) return;
  out.mutable_transition()->set_from(machine.transition->from);
  out.mutable_transition()->set_to(machine.transition->to);
  out.mutable_transition()->set_progress(machine.transition->progress);
}

MachineState ReadMachine(const v1::MachineState& message) {
  MachineState machine{message.machine(), message.state(), message.seconds(), message.progress(),
                       message.normalized_time()};
  if (const v1::RunningTransition& fade = message.transition(); message.has_transition()) {
    machine.transition = {fade.from(), fade.to(), fade.progress()};
  }
  return machine;
}

}  // namespace

void Write(const WorldInfo& world, v1::WorldInfo& out) {
  out.set_name(world.name);
  out.set_tick_rate(world.tick_rate);
  out.set_stepped(world.stepped);
  out.set_tick(world.tick);
  out.set_characters(world.characters);
  out.set_subscribers(world.subscribers);
  out.set_late_ticks(world.late_ticks);
  out.set_busy_seconds(world.busy_seconds);
}

WorldInfo Read(const v1::WorldInfo& message) {
  return {.name = message.name(),
          .tick_rate = message.tick_rate(),
          .stepped = message.stepped(),
          .tick = message.tick(),
          .characters = message.characters(),
          .subscribers = message.subscribers(),
          .late_ticks = message.late_ticks(),
          .busy_seconds = message.busy_seconds()};
}

void Write(const GraphInfo& graph, v1::GraphInfo& out) {
  out.set_name(graph.name);
  for (const ParameterInfo& parameter : graph.parameters) {
    v1::GraphInfo::Parameter& info = *out.add_parameters();
    info.set_name(parameter.name);
    info.set_type(static_cast<v1::ParameterType>(parameter.type));
    if (parameter.min) info.set_min(*parameter.min);
    if (parameter.max) info.set_max(*parameter.max);
  }
  WriteNames(graph.variations, *out.mutable_variations());
  WriteNames(graph.slots, *out.mutable_slots());
  WriteNames(graph.layers, *out.mutable_layers());
}

GraphInfo Read(const v1::GraphInfo& message) {
  GraphInfo graph{.name = message.name(),
                  .variations = ReadNames(message.variations()),
                  .slots = ReadNames(message.slots()),
                  .layers = ReadNames(message.layers())};
  for (const v1::GraphInfo::Parameter& info : message.parameters()) {
    graph.parameters.push_back({info.name(), static_cast<ParameterType>(info.type()), IfSet(info.has_min(), info.min()),
                                IfSet(info.has_max(), info.max())});
  }
  return graph;
}

void Write(const ClipInfo& clip, v1::ClipInfo& out) {
  out.set_name(clip.name);
  out.set_duration(clip.duration);
  for (const AuthoredEvent& event : clip.events) {
    v1::ClipInfo::AuthoredEvent& message = *out.add_events();
    message.set_name(event.name);
    message.set_kind(static_cast<v1::EventKind>(event.kind));
    message.set_time(event.time);
    if (event.end) message.set_end(*event.end);
    message.set_payload(event.payload);
  }
  WriteNames(clip.curves, *out.mutable_curves());
}

ClipInfo Read(const v1::ClipInfo& message) {
  ClipInfo clip{.name = message.name(), .duration = message.duration(), .curves = ReadNames(message.curves())};
  for (const v1::ClipInfo::AuthoredEvent& event : message.events()) {
    clip.events.push_back({event.name(), static_cast<EventKind>(event.kind()), event.time(),
                           IfSet(event.has_end(), event.end()), event.payload()});
  }
  return clip;
}

void Write(const CharacterState& state, v1::CharacterState& out) {
  out.set_tick(state.tick);
  out.set_graph(state.graph);
  Write(state.placement, *out.mutable_placement());
  out.set_rate(state.rate);
  out.set_game_id(state.game_id);
  out.set_parent(state.parent);
  out.set_is_limp(state.is_limp);
  out.set_is_asleep(state.is_asleep);
  Write(state.parameters, *out.mutable_parameters());
  for (const MachineState& machine : state.machines) WriteMachine(machine, *out.add_machines());
  for (const OpenWindow& window : state.windows) {
    v1::OpenWindow& message = *out.add_windows();
    message.set_name(window.name);
    message.set_kind(static_cast<v1::EventKind>(window.kind));
    message.set_progress(window.progress);
    message.set_weight(window.weight);
    message.set_source(window.source);
  }
  out.mutable_curves()->insert(state.curves.begin(), state.curves.end());
  if (state.clip) {
    out.mutable_clip()->set_clip(state.clip->clip);
    out.mutable_clip()->set_time(state.clip->time);
  }
  WriteNames(state.blackboards, *out.mutable_blackboards());
}

absl::StatusOr<CharacterState> Read(const v1::CharacterState& message) {
  CharacterState state{message.tick(), message.graph(), Read(message.placement()), message.rate()};
  state.game_id = message.game_id();
  state.parent = message.parent();
  state.is_limp = message.is_limp();
  state.is_asleep = message.is_asleep();
  POSECAST_ASSIGN(state.parameters, Read(message.parameters()));
  for (const v1::MachineState& machine : message.machines()) state.machines.push_back(ReadMachine(machine));
  for (const v1::OpenWindow& window : message.windows()) {
    state.windows.push_back(
        {window.name(), static_cast<EventKind>(window.kind()), window.progress(), window.weight(), window.source()});
  }
  state.curves.insert(message.curves().begin(), message.curves().end());
  if (message.has_clip()) state.clip = {message.clip().clip(), message.clip().time()};
  state.blackboards = ReadNames(message.blackboards());
  return state;
}

void Write(const Explanation& explanation, v1::Explanation& out) {
  for (const auto& [kind, name, weight, time] : explanation.weights) {
    v1::Explanation::Weight& message = *out.add_weights();
    message.set_kind(kind);
    message.set_name(name);
    message.set_weight(weight);
    if (time) message.set_time(*time);
  }
  for (const auto& [machine, from, to, clauses, index] : explanation.transitions) {
    v1::Explanation::WayOut& way_out = *out.add_transitions();
    way_out.set_machine(machine);
    way_out.set_from(from);
    way_out.set_to(to);
    way_out.set_index(index);
    for (const auto& [text, holds, reads] : clauses) {
      v1::Explanation::Clause& clause = *way_out.add_clauses();
      clause.set_text(text);
      clause.set_holds(holds);
      Write(reads, *clause.mutable_reads());
    }
  }
  for (const auto& [scope, pointer, weight, time] : explanation.nodes) {
    v1::Explanation::Node& message = *out.add_nodes();
    message.set_scope(scope);
    message.set_pointer(pointer);
    message.set_weight(weight);
    if (time) message.set_time(*time);
  }
}

absl::StatusOr<Explanation> Read(const v1::Explanation& message) {
  Explanation explanation;
  for (const v1::Explanation::Weight& weight : message.weights()) {
    explanation.weights.push_back(
        {weight.kind(), weight.name(), weight.weight(), IfSet(weight.has_time(), weight.time())});
  }
  for (const v1::Explanation::WayOut& way_out : message.transitions()) {
    explanation.transitions.push_back({way_out.machine(), way_out.from(), way_out.to(), {}, way_out.index()});
    for (const v1::Explanation::Clause& clause : way_out.clauses()) {
      POSECAST_ASSIGN(std::vector<SetParameter> reads, Read(clause.reads()));
      explanation.transitions.back().clauses.push_back({clause.text(), clause.holds(), std::move(reads)});
    }
  }
  for (const v1::Explanation::Node& node : message.nodes())
    explanation.nodes.push_back({node.scope(), node.pointer(), node.weight(), IfSet(node.has_time(), node.time())});
  return explanation;
}

}  // namespace posecast::wire
