// Chooses how finely a rig's poses are quantized in each tier.
#pragma once

#include "posecast/codec/coding.h"
#include "posecast/rig/rig.h"
#include "posecast/wire/interest.h"

namespace posecast {

// Chooses the quantization step sizes for `rig` in `tier`. They keep every pose of the rig's clips, and every blend of
// them, within `tier.error`. The error is measured at the joints, on a small sphere around each joint, and at the tips
// of the props in the sockets.
wire::Coding CodingFor(const Rig& rig, const Tier& tier);

}  // namespace posecast
