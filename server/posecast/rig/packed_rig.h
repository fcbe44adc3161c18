// Converts a finished rig to the message that a pack stores, and back.
#pragma once

#include <memory>

#include <absl/status/statusor.h>

#include "posecast/rig/rig.h"

namespace posecast {

namespace v1 {
class PackedRig;
}

// Writes everything that is needed to play the rig without its files.
void PackRig(const Rig& rig, v1::PackedRig& out);
// Rebuilds a rig. A pack may be damaged, so this checks every index and size.
absl::StatusOr<std::shared_ptr<const Rig>> UnpackRig(const v1::PackedRig& message);

}  // namespace posecast
