#include "posecast/wire/internal/messages.h"

#include "posecast/v1/control.pb.h"
#include "posecast/wire/internal/overloaded.h"
#include "posecast/wire/internal/try.h"

namespace posecast::wire {
namespace {

// Enums cross by number.
static_assert(static_cast<int>(ParameterType::kTrigger) == v1::PARAMETER_TYPE_TRIGGER);
static_assert(static_cast<int>(Target::Space::kJoint) == v1::SPACE_JOINT);
static_assert(static_cast<int>(EventKind::kGraph) == v1::EVENT_KIND_GRAPH);
static_assert(static_cast<int>(EventPhase::kEnd) == v1::EVENT_PHASE_END);

void WriteVector(const glm::dvec3& vector, v1::Vector& out) {
  out.set_x(vector.x);
  out.set_y(vector.y);
  out.set_z(vector.z);
}

glm::dvec3 ReadVector(const v1::Vector& message) { return {message.x(), message.y(), message.z()}; }

void WriteParameter(const SetParameter& parameter, v1::SetParameter& message) {
  message.set_name(parameter.name);
  v1::Value& out = *message.mutable_value();
  std::visit(
      Overloaded{[&](bool value) { out.set_bool_value(value); }, [&](int32_t value) { out.set_int_value(value); },
                 [&](double value) { out.set_float_value(value); },
                 [&](const std::string& value) { out.set_id_value(value); },
                 [&](const glm::dvec3& value) { WriteVector(value, *out.mutable_vector_value()); },
                 [&](const Target& value) {
                   v1::Target& target = *out.mutable_target_value();
                   target.set_space(static_cast<v1::Space>(value.space));
                   WriteVector(value.position, *target.mutable_position());
                   target.set_joint(value.joint);
                 }},
      parameter.value);
}

absl::StatusOr<SetParameter> ReadParameter(const v1::SetParameter& message) {
  const v1::Value& value = message.value();
  switch (value.kind_case()) {
    case v1::Value::kBoolValue:
      return SetParameter{message.name(), value.bool_value()};
    case v1::Value::kIntValue:
      return SetParameter{message.name(), value.int_value()};
    case v1::Value::kFloatValue:
      return SetParameter{message.name(), value.float_value()};
    case v1::Value::kIdValue:
      return SetParameter{message.name(), value.id_value()};
    case v1::Value::kVectorValue:
      return SetParameter{message.name(), ReadVector(value.vector_value())};
    case v1::Value::kTargetValue: {
      const v1::Target& target = value.target_value();
      if (!v1::Space_IsValid(target.space())) return absl::InvalidArgumentError("a target has an unknown space");
      return SetParameter{message.name(), Target{static_cast<Target::Space>(target.space()),
                                                 ReadVector(target.position()), target.joint()}};
    }
    case v1::Value::KIND_NOT_SET:
      break;
  }
  return absl::InvalidArgumentError("a parameter is set without a value");
}

absl::StatusOr<std::vector<SetParameter>> ReadParameters(
    const google::protobuf::RepeatedPtrField<v1::SetParameter>& messages) {
  std::vector<SetParameter> parameters;
  for (const v1::SetParameter& message : messages) {
    POSECAST_ASSIGN(parameters.emplace_back(), ReadParameter(message));
  }
  return parameters;
}

}  // namespace

void Write(const Placement& placement, v1::Placement& out) {
  WriteVector(placement.position, *out.mutable_position());
  v1::Quaternion& rotation = *out.mutable_rotation();
  rotation.set_x(placement.rotation.x);
  rotation.set_y(placement.rotation.y);
  rotation.set_z(placement.rotation.z);
  rotation.set_w(placement.rotation.w);
}

Placement Read(const v1::Placement& message) {
  Placement placement{.position = ReadVector(message.position())};
  if (const v1::Quaternion& q = message.rotation(); message.has_rotation()) {
    placement.rotation = {q.w(), q.x(), q.y(), q.z()};
  }
  return placement;
}

void Write(const ActiveState& state, v1::ActiveState& out) {
  out.set_machine(state.machine);
  out.set_state(state.state);
}

ActiveState Read(const v1::ActiveState& message) { return {message.machine(), message.state()}; }

Event Read(const v1::Event& message) {
  return {.tick = message.tick(),
          .character = message.character(),
          .index = message.index(),
          .name = message.name(),
          .kind = static_cast<EventKind>(message.kind()),
          .phase = static_cast<EventPhase>(message.phase()),
          .weight = message.weight(),
          .payload = message.payload()};
}

void Write(const Command& command, v1::Command& out) {
  std::visit(Overloaded{[&](const SetParameter& set) { WriteParameter(set, *out.mutable_set()); },
                        [&](const Place& place) { Write(place.placement, *out.mutable_place()); },
                        [&](const SetRate& set) { out.set_rate(set.rate); },
                        [&](const Play& play) {
                          out.mutable_play()->set_machine(play.machine);
                          out.mutable_play()->set_state(play.state);
                          out.mutable_play()->set_duration(play.duration);
                        },
                        [&](const Attach& attach) {
                          out.mutable_attach()->set_slot(attach.slot);
                          out.mutable_attach()->set_graph(attach.graph);
                          out.mutable_attach()->set_replace(attach.replace);
                        },
                        [&](const Detach& detach) { out.set_detach(detach.slot); }},
             command);
}

absl::StatusOr<Command> Read(const v1::Command& message) {
  switch (message.kind_case()) {
    case v1::Command::kSet:
      return ReadParameter(message.set());
    case v1::Command::kPlace:
      return Place{Read(message.place())};
    case v1::Command::kRate:
      return SetRate{message.rate()};
    case v1::Command::kPlay: {
      Play play{.state = message.play().state(), .duration = message.play().duration()};
      if (!message.play().machine().empty()) play.machine = message.play().machine();
      return play;
    }
    case v1::Command::kAttach:
      return Attach{message.attach().slot(), message.attach().graph(), message.attach().replace()};
    case v1::Command::kDetach:
      return Detach{message.detach()};
    case v1::Command::KIND_NOT_SET:
      break;
  }
  return absl::InvalidArgumentError("a command is empty, or of a kind that this server does not know");
}

void Write(const NewCharacter& character, v1::NewCharacter& out) {
  out.set_graph(character.graph);
  out.set_variation(character.variation);
  Write(character.placement, *out.mutable_placement());
  for (const SetParameter& parameter : character.parameters) WriteParameter(parameter, *out.add_parameters());
}

absl::StatusOr<NewCharacter> Read(const v1::NewCharacter& message) {
  NewCharacter character{message.graph(), message.variation(), Read(message.placement())};
  POSECAST_ASSIGN(character.parameters, ReadParameters(message.parameters()));
  return character;
}

void Write(const CharacterState& state, v1::GetCharacterResponse& out) {
  out.set_tick(state.tick);
  out.set_graph(state.graph);
  Write(state.placement, *out.mutable_placement());
  out.set_rate(state.rate);
  for (const SetParameter& parameter : state.parameters) WriteParameter(parameter, *out.add_parameters());
  for (const ActiveState& active : state.states) Write(active, *out.add_states());
}

absl::StatusOr<CharacterState> Read(const v1::GetCharacterResponse& message) {
  CharacterState state{message.tick(), message.graph(), Read(message.placement()), message.rate()};
  POSECAST_ASSIGN(state.parameters, ReadParameters(message.parameters()));
  for (const v1::ActiveState& active : message.states()) state.states.push_back(Read(active));
  return state;
}

void Write(const GraphInfo& graph, v1::GraphInfo& out) {
  out.set_name(graph.name);
  for (const ParameterInfo& parameter : graph.parameters) {
    v1::ParameterInfo& info = *out.add_parameters();
    info.set_name(parameter.name);
    info.set_type(static_cast<v1::ParameterType>(parameter.type));
    if (parameter.min) info.set_min(*parameter.min);
    if (parameter.max) info.set_max(*parameter.max);
  }
  out.mutable_variations()->Add(graph.variations.begin(), graph.variations.end());
}

GraphInfo Read(const v1::GraphInfo& message) {
  GraphInfo graph{.name = message.name(), .variations = {message.variations().begin(), message.variations().end()}};
  for (const v1::ParameterInfo& info : message.parameters()) {
    graph.parameters.push_back({info.name(), static_cast<ParameterType>(info.type()),
                                info.has_min() ? std::optional(info.min()) : std::nullopt,
                                info.has_max() ? std::optional(info.max()) : std::nullopt});
  }
  return graph;
}

void Write(const WorldInfo& world, v1::WorldInfo& out) {
  out.set_name(world.name);
  out.set_tick_rate(world.options.tick_rate);
  out.set_stepped(world.options.stepped);
  out.set_tick(world.tick);
  out.set_characters(world.characters);
  out.set_subscribers(world.subscribers);
  out.set_late_ticks(world.late_ticks);
  out.set_busy_seconds(world.busy_seconds);
}

WorldInfo Read(const v1::WorldInfo& message) {
  return {.name = message.name(),
          .options = {message.tick_rate(), message.stepped()},
          .tick = message.tick(),
          .characters = message.characters(),
          .subscribers = message.subscribers(),
          .late_ticks = message.late_ticks(),
          .busy_seconds = message.busy_seconds()};
}

void Write(const absl::Status& status, v1::Result& out) {
  out.set_code(status.raw_code());
  out.set_message(std::string(status.message()));
}

absl::Status Read(const v1::Result& message) {
  return {static_cast<absl::StatusCode>(message.code()), message.message()};
}

}  // namespace posecast::wire
