// The types of query.h to their Protobuf messages, and back.
#pragma once

#include <absl/status/statusor.h>

#include "posecast/wire/query.h"

namespace posecast::v1 {
class CharacterState;
class ClipInfo;
class Explanation;
class GraphInfo;
class WorldInfo;
}  // namespace posecast::v1

namespace posecast::wire {

void Write(const WorldInfo& world, v1::WorldInfo& out);
void Write(const GraphInfo& graph, v1::GraphInfo& out);
void Write(const ClipInfo& clip, v1::ClipInfo& out);
void Write(const CharacterState& state, v1::CharacterState& out);
void Write(const Explanation& explanation, v1::Explanation& out);

WorldInfo Read(const v1::WorldInfo& message);
GraphInfo Read(const v1::GraphInfo& message);
ClipInfo Read(const v1::ClipInfo& message);
absl::StatusOr<CharacterState> Read(const v1::CharacterState& message);
absl::StatusOr<Explanation> Read(const v1::Explanation& message);

}  // namespace posecast::wire
