// A rig as a pack has it.
#pragma once

#include <memory>

#include <absl/status/statusor.h>

#include "posecast/rig/rig.h"

namespace posecast {

namespace v1 {
class PackedRig;
}

void PackRig(const Rig& rig, v1::PackedRig& out);
// It checks every index and size.
absl::StatusOr<std::shared_ptr<const Rig>> UnpackRig(const v1::PackedRig& message);

}  // namespace posecast
