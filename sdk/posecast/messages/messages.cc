#include "posecast/messages/messages.h"

#include "posecast/base/overloaded.h"
#include "posecast/base/status_macros.h"
#include "posecast/messages/hit_messages.h"
#include "posecast/v1/control.pb.h"

namespace posecast::wire {
namespace {

// Enums cross by number.
static_assert(static_cast<int>(ParameterType::kTrigger) == v1::PARAMETER_TYPE_TRIGGER);
static_assert(static_cast<int>(Target::Space::kJoint) == v1::SPACE_JOINT);
static_assert(static_cast<int>(EventKind::kFoot) == v1::EVENT_KIND_FOOT);
static_assert(static_cast<int>(Transport::kStop) == v1::TRANSPORT_STOP);
static_assert(static_cast<int>(EventPhase::kEnd) == v1::EVENT_PHASE_END);

void WriteParameter(const SetParameter& parameter, v1::SetParameter& out) {
  out.set_name(parameter.name);
  Write(parameter.value, *out.mutable_value());
}

absl::StatusOr<SetParameter> ReadParameter(const v1::SetParameter& message) {
  POSECAST_ASSIGN(Value value, Read(message.value()));
  return SetParameter{message.name(), std::move(value)};
}

void WriteClipControl(const ControlClip& control, v1::ControlClip& out) {
  if (control.name) out.set_name(*control.name);
  if (control.loop) out.set_loop(*control.loop);
  if (control.reverse) out.set_reverse(*control.reverse);
  if (control.transport) out.set_transport(static_cast<v1::Transport>(*control.transport));
  if (control.seek) out.set_seek(*control.seek);
}

absl::StatusOr<Command> ReadClipControl(const v1::ControlClip& message) {
  if (!v1::Transport_IsValid(message.transport())) return absl::InvalidArgumentError("a transport is unknown");
  return ControlClip{
      IfSet(message.has_name(), message.name()), IfSet(message.has_loop(), message.loop()),
      IfSet(message.has_reverse(), message.reverse()),
      IfSet(message.transport() != v1::TRANSPORT_UNSPECIFIED, static_cast<Transport>(message.transport())),
      IfSet(message.has_seek(), message.seek())};
}

}  // namespace

void Write(const glm::dvec3& vector, v1::Vector& out) {
  out.set_x(vector.x);
  out.set_y(vector.y);
  out.set_z(vector.z);
}

glm::dvec3 Read(const v1::Vector& message) { return {message.x(), message.y(), message.z()}; }

void Write(const Value& value, v1::Value& out) {
  std::visit(Overloaded{[&](bool flag) { out.set_bool_value(flag); }, [&](int32_t whole) { out.set_int_value(whole); },
                        [&](double number) { out.set_float_value(number); },
                        [&](const std::string& id) { out.set_id_value(id); },
                        [&](const glm::dvec3& vector) { Write(vector, *out.mutable_vector_value()); },
                        [&](const Target& target) {
                          v1::Target& message = *out.mutable_target_value();
                          message.set_space(static_cast<v1::Space>(target.space));
                          Write(target.position, *message.mutable_position());
                          message.set_joint(target.joint);
                        }},
             value);
}

absl::StatusOr<Value> Read(const v1::Value& message) {
  switch (message.kind_case()) {
    case v1::Value::kBoolValue:
      return message.bool_value();
    case v1::Value::kIntValue:
      return message.int_value();
    case v1::Value::kFloatValue:
      return message.float_value();
    case v1::Value::kIdValue:
      return message.id_value();
    case v1::Value::kVectorValue:
      return Read(message.vector_value());
    case v1::Value::kTargetValue: {
      const v1::Target& target = message.target_value();
      if (!v1::Space_IsValid(target.space())) return absl::InvalidArgumentError("a target has an unknown space");
      return Target{static_cast<Target::Space>(target.space()), Read(target.position()), target.joint()};
    }
    case v1::Value::KIND_NOT_SET:
      break;
  }
  return absl::InvalidArgumentError("a parameter is set without a value");
}

void Write(std::span<const SetParameter> parameters, Repeated<v1::SetParameter>& out) {
  for (const SetParameter& parameter : parameters) WriteParameter(parameter, *out.Add());
}

absl::StatusOr<std::vector<SetParameter>> Read(const Repeated<v1::SetParameter>& messages) {
  std::vector<SetParameter> parameters;
  for (const v1::SetParameter& message : messages) {
    POSECAST_ASSIGN(parameters.emplace_back(), ReadParameter(message));
  }
  return parameters;
}

void Write(const Placement& placement, v1::Placement& out) {
  Write(placement.position, *out.mutable_position());
  v1::Quaternion& rotation = *out.mutable_rotation();
  rotation.set_x(placement.rotation.x);
  rotation.set_y(placement.rotation.y);
  rotation.set_z(placement.rotation.z);
  rotation.set_w(placement.rotation.w);
}

Placement Read(const v1::Placement& message) {
  Placement placement{.position = Read(message.position())};
  if (const v1::Quaternion& q = message.rotation(); message.has_rotation()) {
    placement.rotation = {q.w(), q.x(), q.y(), q.z()};
  }
  return placement;
}

namespace {

void WritePlace(const Place& place, v1::Placement& out) {
  Write(place.placement, out);
  if (place.keeps_position) out.clear_position();
  if (place.keeps_rotation) out.clear_rotation();
}

Place ReadPlace(const v1::Placement& message, bool teleport) {
  return {Read(message), teleport, !message.has_position(), !message.has_rotation()};
}

}  // namespace

void Write(const Event& event, v1::Event& out) {
  out.set_tick(event.tick);
  out.set_character(event.character);
  out.set_index(event.index);
  out.set_name(event.name);
  out.set_kind(static_cast<v1::EventKind>(event.kind));
  out.set_phase(static_cast<v1::EventPhase>(event.phase));
  out.set_weight(event.weight);
  out.set_payload(event.payload);
  out.set_fraction(event.fraction);
  out.set_source(event.source);
  out.set_is_view_change(event.is_view_change);
  out.set_parent(event.parent);
}

Event Read(const v1::Event& message) {
  return {.tick = message.tick(),
          .character = message.character(),
          .index = message.index(),
          .name = message.name(),
          .kind = static_cast<EventKind>(message.kind()),
          .phase = static_cast<EventPhase>(message.phase()),
          .weight = message.weight(),
          .payload = message.payload(),
          .fraction = message.fraction(),
          .source = message.source(),
          .is_view_change = message.is_view_change(),
          .parent = message.parent()};
}

void Write(const Command& command, v1::Command& out) {
  std::visit(Overloaded{[&](const SetParameter& set) { WriteParameter(set, *out.mutable_set()); },
                        [&](const Place& place) {
                          WritePlace(place, place.teleport ? *out.mutable_teleport() : *out.mutable_place());
                        },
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
                          out.mutable_attach()->set_duration(attach.duration);
                          out.mutable_attach()->set_variation(attach.variation);
                        },
                        [&](const Detach& detach) {
                          out.mutable_detach()->set_slot(detach.slot);
                          out.mutable_detach()->set_duration(detach.duration);
                        },
                        [&](const SetLayerWeight& set) {
                          out.mutable_layer()->set_name(set.name);
                          if (set.weight) out.mutable_layer()->set_weight(*set.weight);
                        },
                        [&](const ChangeGraph& change) {
                          out.mutable_change_graph()->set_graph(change.graph);
                          out.mutable_change_graph()->set_variation(change.variation);
                          out.mutable_change_graph()->set_duration(change.duration);
                        },
                        [&](const ControlClip& control) { WriteClipControl(control, *out.mutable_clip()); },
                        [&](const KeepFullDetail& keep) { out.set_full_detail(keep.keeps); },
                        [&](const ApplyRootMotion& apply) { out.set_apply_root_motion(apply.applies); },
                        [&](const SetGroups& set) { out.set_groups(set.groups); },
                        [&](const MarkInput& mark) { out.set_input(mark.id); },
                        [&](const Follow& follow) { Write(follow, *out.mutable_follow()); },
                        [&](const Wield& wield) { Write(wield, *out.mutable_wield()); },
                        [&](const Unwield& unwield) { out.set_unwield(unwield.name); },
                        [&](const StartRagdoll& start) {
                          Write(start.impulse, *out.mutable_start_ragdoll()->mutable_impulse());
                          if (start.point) Write(*start.point, *out.mutable_start_ragdoll()->mutable_point());
                          out.mutable_start_ragdoll()->set_moves_character(start.moves_character);
                        },
                        [&](const StopRagdoll& stop) { out.set_stop_ragdoll(stop.duration); },
                        [&](const Bind& bind) { out.set_bind(bind.blackboard); },
                        [&](const Unbind& unbind) { out.set_unbind(unbind.blackboard); }},
             command);
}

absl::StatusOr<Command> Read(const v1::Command& message) {
  switch (message.kind_case()) {
    case v1::Command::kSet:
      return ReadParameter(message.set());
    case v1::Command::kPlace:
      return ReadPlace(message.place(), false);
    case v1::Command::kTeleport:
      return ReadPlace(message.teleport(), true);
    case v1::Command::kFullDetail:
      return KeepFullDetail{message.full_detail()};
    case v1::Command::kRate:
      return SetRate{message.rate()};
    case v1::Command::kPlay: {
      Play play{.state = message.play().state(), .duration = message.play().duration()};
      if (!message.play().machine().empty()) play.machine = message.play().machine();
      return play;
    }
    case v1::Command::kAttach:
      return Attach{message.attach().slot(), message.attach().graph(), message.attach().replace(),
                    message.attach().duration(), message.attach().variation()};
    case v1::Command::kDetach:
      return Detach{message.detach().slot(), message.detach().duration()};
    case v1::Command::kLayer:
      return SetLayerWeight{message.layer().name(), IfSet(message.layer().has_weight(), message.layer().weight())};
    case v1::Command::kChangeGraph:
      return ChangeGraph{message.change_graph().graph(), message.change_graph().variation(),
                         message.change_graph().duration()};
    case v1::Command::kClip:
      return ReadClipControl(message.clip());
    case v1::Command::kBind:
      return Bind{message.bind()};
    case v1::Command::kUnbind:
      return Unbind{message.unbind()};
    case v1::Command::kApplyRootMotion:
      return ApplyRootMotion{message.apply_root_motion()};
    case v1::Command::kGroups:
      return SetGroups{message.groups()};
    case v1::Command::kInput:
      return MarkInput{message.input()};
    case v1::Command::kFollow:
      return Read(message.follow());
    case v1::Command::kWield:
      return Read(message.wield());
    case v1::Command::kUnwield:
      return Unwield{message.unwield()};
    case v1::Command::kStartRagdoll: {
      const v1::StartRagdoll& start = message.start_ragdoll();
      return StartRagdoll{Read(start.impulse()), IfSet(start.has_point(), Read(start.point())),
                          !start.has_moves_character() || start.moves_character()};
    }
    case v1::Command::kStopRagdoll:
      return StopRagdoll{message.stop_ragdoll()};
    case v1::Command::KIND_NOT_SET:
      break;
  }
  return absl::InvalidArgumentError("a command is empty, or of a kind that this server does not know");
}

void Write(const Follow& follow, v1::Follow& out) {
  out.set_parent(follow.parent);
  out.set_socket(follow.socket);
  Write(follow.offset, *out.mutable_offset());
}

Follow Read(const v1::Follow& message) { return {message.parent(), message.socket(), Read(message.offset())}; }

void Write(const Wield& wield, v1::Wield& out) {
  out.set_name(wield.name);
  out.set_window(wield.window);
  out.set_from_socket(wield.from_socket);
  out.set_to_socket(wield.to_socket);
  out.set_radius(wield.radius);
  out.set_prop(wield.prop);
  out.set_lag_seconds(wield.lag_seconds);
  Write(wield.filter, *out.mutable_filter());
}

Wield Read(const v1::Wield& message) {
  return {message.name(),
          message.window(),
          message.from_socket(),
          message.to_socket(),
          message.has_radius() ? message.radius() : Wield().radius,
          message.prop(),
          message.lag_seconds(),
          Read(message.filter())};
}

void Write(const CharacterCommands& entry, v1::CharacterCommands& out) {
  out.set_character(entry.character);
  out.set_tick(entry.tick);
  for (const Command& command : entry.commands) Write(command, *out.add_commands());
}

absl::StatusOr<CharacterCommands> Read(const v1::CharacterCommands& message) {
  CharacterCommands entry{.character = message.character(), .tick = message.tick()};
  for (const v1::Command& command : message.commands()) {
    POSECAST_ASSIGN(entry.commands.emplace_back(), Read(command));
  }
  return entry;
}

void Write(const Correction& correction, v1::Correction& out) {
  out.set_character(correction.character);
  WritePlace(correction.place, *out.mutable_placement());
  out.set_teleport(correction.place.teleport);
}

Correction Read(const v1::Correction& message) {
  return {message.character(), ReadPlace(message.placement(), message.teleport())};
}

void Write(const NewCharacter& character, v1::NewCharacter& out) {
  out.set_graph(character.graph);
  out.set_variation(character.variation);
  Write(character.placement, *out.mutable_placement());
  Write(character.parameters, *out.mutable_parameters());
  out.set_rig(character.rig);
  if (character.seed) out.set_seed(*character.seed);
  out.set_game_id(character.game_id);
  out.set_groups(character.groups);
  out.set_applies_root_motion(character.applies_root_motion);
  out.mutable_blackboards()->Add(character.blackboards.begin(), character.blackboards.end());
}

absl::StatusOr<NewCharacter> Read(const v1::NewCharacter& message) {
  NewCharacter character{message.graph(), message.variation(), Read(message.placement())};
  POSECAST_ASSIGN(character.parameters, Read(message.parameters()));
  character.rig = message.rig();
  character.game_id = message.game_id();
  if (message.has_groups()) character.groups = message.groups();
  if (message.has_applies_root_motion()) character.applies_root_motion = message.applies_root_motion();
  character.seed = IfSet(message.has_seed(), message.seed());
  character.blackboards.assign(message.blackboards().begin(), message.blackboards().end());
  return character;
}

void Write(const absl::Status& status, v1::Result& out) {
  if (status.ok()) return out.Clear();
  out.set_code(status.raw_code());
  out.set_message(std::string(status.message()));
}

absl::Status Read(const v1::Result& message) {
  if (message.code() == 0) return absl::OkStatus();
  return {static_cast<absl::StatusCode>(message.code()), message.message()};
}

}  // namespace posecast::wire
