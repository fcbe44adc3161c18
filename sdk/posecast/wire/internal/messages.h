// The types of command.h and event.h to their Protobuf messages, and back. Values are checked by the world that they
// reach, not here.
#pragma once

#include <absl/status/statusor.h>

#include "posecast/wire/command.h"

namespace posecast::v1 {
class ActiveState;
class Command;
class Event;
class GetCharacterResponse;
class GraphInfo;
class NewCharacter;
class Placement;
class Result;
class WorldInfo;
}  // namespace posecast::v1

namespace posecast::wire {

void Write(const Placement& placement, v1::Placement& out);
void Write(const ActiveState& state, v1::ActiveState& out);
void Write(const Command& command, v1::Command& out);
void Write(const NewCharacter& character, v1::NewCharacter& out);
void Write(const CharacterState& state, v1::GetCharacterResponse& out);
void Write(const GraphInfo& graph, v1::GraphInfo& out);
void Write(const WorldInfo& world, v1::WorldInfo& out);
void Write(const absl::Status& status, v1::Result& out);

Placement Read(const v1::Placement& message);
ActiveState Read(const v1::ActiveState& message);
Event Read(const v1::Event& message);
absl::StatusOr<Command> Read(const v1::Command& message);
absl::StatusOr<NewCharacter> Read(const v1::NewCharacter& message);
absl::StatusOr<CharacterState> Read(const v1::GetCharacterResponse& message);
GraphInfo Read(const v1::GraphInfo& message);
WorldInfo Read(const v1::WorldInfo& message);
absl::Status Read(const v1::Result& message);

}  // namespace posecast::wire
