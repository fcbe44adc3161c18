// Chooses how finely a rig's poses are quantized in each tier.
#pragma once

#include "posecast/codec/coding.h"
#include "posecast/rig/rig.h"
#include "posecast/wire/interest.h"

namespace posecast {

// Returns the steps that keep every pose of the rig's clips, and every mix of them, within the tier's error: at the
// joints, on a shell around each joint, and at the tips of what the sockets hold.
wire::Coding CodingFor(const Rig& rig, const Tier& tier);

}  // namespace posecast
