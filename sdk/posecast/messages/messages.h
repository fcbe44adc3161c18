// The types of command.h and event.h to their Protobuf messages, and back. Values are checked by the world that they
// reach, not here.
#pragma once

#include <span>
#include <vector>

#include <absl/status/statusor.h>
#include <google/protobuf/repeated_field.h>

#include "posecast/wire/command.h"

namespace posecast::v1 {
class CharacterCommands;
class Command;
class Correction;
class Follow;
class Wield;
class Event;
class NewCharacter;
class Placement;
class Result;
class SetParameter;
class Value;
class Vector;
}  // namespace posecast::v1

namespace posecast::wire {

template <typename Message>
using Repeated = google::protobuf::RepeatedPtrField<Message>;

template <typename T>
std::optional<T> IfSet(bool has, const T& value) {
  return has ? std::optional(value) : std::nullopt;
}

void Write(const glm::dvec3& vector, v1::Vector& out);
void Write(const Value& value, v1::Value& out);
void Write(const Event& event, v1::Event& out);
void Write(const Placement& placement, v1::Placement& out);
void Write(std::span<const SetParameter> parameters, Repeated<v1::SetParameter>& out);
void Write(const Command& command, v1::Command& out);
void Write(const Follow& follow, v1::Follow& out);
void Write(const Wield& wield, v1::Wield& out);
void Write(const CharacterCommands& entry, v1::CharacterCommands& out);
void Write(const Correction& correction, v1::Correction& out);
void Write(const NewCharacter& character, v1::NewCharacter& out);
void Write(const absl::Status& status, v1::Result& out);

glm::dvec3 Read(const v1::Vector& message);
Placement Read(const v1::Placement& message);
absl::StatusOr<Value> Read(const v1::Value& message);
Event Read(const v1::Event& message);
absl::StatusOr<std::vector<SetParameter>> Read(const Repeated<v1::SetParameter>& messages);
absl::StatusOr<Command> Read(const v1::Command& message);
Follow Read(const v1::Follow& message);
Wield Read(const v1::Wield& message);
absl::StatusOr<CharacterCommands> Read(const v1::CharacterCommands& message);
Correction Read(const v1::Correction& message);
absl::StatusOr<NewCharacter> Read(const v1::NewCharacter& message);
absl::Status Read(const v1::Result& message);

}  // namespace posecast::wire
