// Converts rigs and meshes to their Protobuf messages, and back. These converters are not generated, because reading
// checks every index and size.
#pragma once

#include <absl/status/statusor.h>

#include "posecast/wire/rig_info.h"

namespace posecast::v1 {
class Mesh;
class RigInfo;
}  // namespace posecast::v1

namespace posecast::wire {

void Write(const RigInfo& rig, v1::RigInfo& out);
void Write(const Mesh& mesh, v1::Mesh& out);

absl::StatusOr<RigInfo> Read(const v1::RigInfo& message);
absl::StatusOr<Mesh> Read(const v1::Mesh& message, const RigInfo& rig);

// Returns the hash that is the rig's id. The id that the rig has already is left out of it.
uint64_t HashRig(const RigInfo& rig, const Mesh& mesh);

}  // namespace posecast::wire
