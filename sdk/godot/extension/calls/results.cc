#include "calls/results.h"

#include "calls/geometry.h"

namespace posecast::godot {
namespace {

// Returns a dictionary with an entry for each item of a list. `key` and `value` give the entry's two halves.
template <typename Item>
Variant DictionaryOf(const posecast_list& list, const char* Item::* key, auto value) {
  Variant dictionary = Variant::Dictionary();
  for (size_t i = 0; i < list.count; ++i) dictionary.Set(ItemOf<Item>(list, i).*key, value(ItemOf<Item>(list, i)));
  return dictionary;
}

// Returns a list of posecast_active_state as a dictionary from each machine to its state.
Variant StatesOf(const posecast_list& list) {
  const auto state_of = [](const posecast_active_state& active) { return active.state; };
  return DictionaryOf(list, &posecast_active_state::machine, state_of);
}

Variant ValueOf(const posecast_parameter& parameter) {
  switch (parameter.type) {
    case POSECAST_BOOL:
    case POSECAST_TRIGGER:
      return parameter.number != 0;
    case POSECAST_INT:
      return static_cast<int64_t>(parameter.number);
    case POSECAST_ID:
      return parameter.text;
    case POSECAST_VECTOR:
    case POSECAST_TARGET:
      return VectorOf(parameter.position);
    default:
      return parameter.number;
  }
}

Variant MachineOf(const posecast_machine& machine) {
  return Variant::Dictionary({{"state", machine.state},
                              {"seconds", machine.seconds},
                              {"normalized_time", machine.normalized_time},
                              {"transition_from", machine.transition_from},
                              {"transition_progress", machine.transition_progress}});
}

}  // namespace

Variant NumbersOf(const posecast_list& numbers) {
  return DictionaryOf(numbers, &posecast_named_number::name, [](const auto& named) { return named.number; });
}

Variant ValuesOf(const posecast_list& parameters) {
  return DictionaryOf(parameters, &posecast_parameter::name, ValueOf);
}

Variant ResultOf(uint64_t id) { return id; }
Variant ResultOf(const char* text) { return text; }
Variant ResultOf(const posecast_bytes& bytes) { return Variant::Bytes(bytes.data, bytes.size); }
Variant ResultOf(const posecast_placement& placement) { return TransformOf(placement); }

Variant ResultOf(const posecast_moment& moment) {
  return Variant::Dictionary(
      {{"from_tick", moment.from_tick}, {"to_tick", moment.to_tick}, {"fraction", moment.fraction}});
}

Variant ResultOf(const posecast_event& event) {
  return Variant::Dictionary({{"tick", event.tick},
                              {"character", event.character},
                              {"name", event.name},
                              {"payload", event.payload},
                              {"source", event.source},
                              {"kind", event.kind},
                              {"phase", event.phase},
                              {"weight", event.weight},
                              {"fraction", event.fraction},
                              {"parent", event.parent},
                              {"index", event.index},
                              {"is_view_change", event.is_view_change != 0}});
}

Variant ResultOf(const posecast_character& character) {
  return Variant::Dictionary({{"game_id", character.game_id},
                              {"state", character.state},
                              {"clip", character.clip},
                              {"clip_time", character.clip_time},
                              {"moment", ResultOf(character.moment)},
                              {"parent", character.parent},
                              {"tier", character.tier},
                              {"is_predicted", character.is_predicted != 0},
                              {"scale", character.scale}});
}

Variant ResultOf(const posecast_facts& facts) {
  return Variant::Dictionary({{"states", StatesOf(facts.states)},
                              {"parameters", ValuesOf(facts.parameters)},
                              {"curves", NumbersOf(facts.curves)},
                              {"body_groups", NumbersOf(facts.body_groups)}});
}

Variant ResultOf(const posecast_window& window) { return ResultOf(*window.begin); }

Variant ResultOf(const posecast_statistics& statistics) {
  return Variant::Dictionary({{"frames", statistics.frames},
                              {"bytes", statistics.bytes},
                              {"clip_bytes", statistics.clip_bytes},
                              {"events", statistics.events},
                              {"dropped_frames", statistics.dropped_frames},
                              {"reconnections", statistics.reconnections},
                              {"delay_seconds", statistics.delay_seconds},
                              {"jitter_seconds", statistics.jitter_seconds},
                              {"buffered_seconds", statistics.buffered_seconds},
                              {"is_connected", statistics.is_connected != 0},
                              {"uses_datagrams", statistics.delivery == POSECAST_DATAGRAMS}});
}

Variant ResultOf(const posecast_prediction_status& status) {
  return Variant::Dictionary({{"is_active", status.is_active != 0},
                              {"tick", status.tick},
                              {"hash", status.hash},
                              {"corrections", status.corrections},
                              {"lead_seconds", status.lead_seconds}});
}

Variant ResultOf(const posecast_report& report) {
  return Variant::Dictionary({{"tick", report.tick},
                              {"events", ArrayOf<posecast_event>(report.events)},
                              {"strikes", ArrayOf<posecast_hit>(report.strikes)},
                              {"failures", ArrayOf<posecast_failure>(report.failures)},
                              {"state_changes", ArrayOf<posecast_state_change>(report.state_changes)},
                              {"retracted", ArrayOf<posecast_event>(report.retracted)},
                              {"retracted_strikes", ArrayOf<posecast_hit>(report.retracted_strikes)}});
}

Variant ResultOf(const posecast_movement& movement) {
  return Variant::Dictionary({{"character", movement.character},
                              {"game_id", movement.game_id},
                              {"transform", ResultOf(movement.placement)},
                              {"root_motion", ResultOf(movement.root_motion)}});
}

Variant ResultOf(const posecast_hit& hit) {
  return Variant::Dictionary({{"character", hit.character},
                              {"game_id", hit.game_id},
                              {"joint", hit.joint},
                              {"hitbox", hit.hitbox},
                              {"group", hit.group},
                              {"point", VectorOf(hit.point)},
                              {"normal", VectorOf(hit.normal)},
                              {"distance", hit.distance},
                              {"attacker", hit.attacker},
                              {"weapon", hit.weapon},
                              {"parent", hit.parent},
                              {"parent_game_id", hit.parent_game_id},
                              {"fraction", hit.fraction},
                              {"windows", ArrayOf<const char*>(hit.windows)},
                              {"states", StatesOf(hit.states)}});
}

Variant ResultOf(const posecast_hit_explanation& explanation) {
  return Variant::Dictionary({{"hits", ArrayOf<posecast_hit>(explanation.hits)},
                              {"reason", explanation.reason},
                              {"text", explanation.text},
                              {"hit", explanation.hit != nullptr ? ResultOf(*explanation.hit) : Variant::Dictionary()},
                              {"gap", explanation.gap},
                              {"name", explanation.name},
                              {"point", VectorOf(explanation.point)}});
}

Variant ResultOf(const posecast_failure& failure) {
  return Variant::Dictionary({{"character", failure.character}, {"message", failure.message}, {"code", failure.code}});
}

Variant ResultOf(const posecast_state_change& change) {
  return Variant::Dictionary(
      {{"character", change.character}, {"machine", change.machine}, {"from", change.from}, {"to", change.to}});
}

Variant ResultOf(const posecast_state& state) {
  return Variant::Dictionary({{"tick", state.tick},
                              {"graph", state.graph},
                              {"transform", ResultOf(state.placement)},
                              {"rate", state.rate},
                              {"machines", DictionaryOf(state.machines, &posecast_machine::name, MachineOf)},
                              {"parameters", ValuesOf(state.parameters)},
                              {"windows", ArrayOf<posecast_open_window>(state.windows)},
                              {"curves", NumbersOf(state.curves)},
                              {"clip", state.clip},
                              {"clip_time", state.clip_time},
                              {"blackboards", ArrayOf<const char*>(state.blackboards)},
                              {"game_id", state.game_id},
                              {"parent", state.parent},
                              {"is_limp", state.is_limp != 0},
                              {"is_asleep", state.is_asleep != 0},
                              {"is_face_up", state.is_face_up != 0},
                              {"scale", state.scale},
                              {"rig", state.rig},
                              {"morphs", NumbersOf(state.morphs)}});
}

Variant ResultOf(const posecast_open_window& window) {
  return Variant::Dictionary({{"name", window.name},
                              {"source", window.source},
                              {"kind", window.kind},
                              {"progress", window.progress},
                              {"weight", window.weight}});
}

Variant ResultOf(const posecast_graph& graph) {
  const auto type_of = [](const posecast_parameter& parameter) { return parameter.type; };
  return Variant::Dictionary({{"name", graph.name},
                              {"parameters", DictionaryOf(graph.parameters, &posecast_parameter::name, type_of)},
                              {"variations", ArrayOf<const char*>(graph.variations)},
                              {"slots", ArrayOf<const char*>(graph.slots)},
                              {"layers", ArrayOf<const char*>(graph.layers)}});
}

}  // namespace posecast::godot
