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
// Fails if the mesh is malformed, or uses a binding that `rig` does not have.
absl::StatusOr<Mesh> Read(const v1::Mesh& message, const RigInfo& rig);

// Computes a rig's content id, as a hash of `rig` and `mesh`. The rig's name and its current ids are ignored.
uint64_t HashRig(const RigInfo& rig, const Mesh& mesh);

}  // namespace posecast::wire
