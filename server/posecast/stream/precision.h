#pragma once

#include "posecast/codec/coding.h"
#include "posecast/rig/rig.h"
#include "posecast/wire/interest.h"

namespace posecast {

// The steps that keep every pose of the rig's clips, and every mix of them, within the tier's error: at the joints, on
// a shell around each, and at the tips of what the sockets hold.
wire::Coding CodingFor(const Rig& rig, const Tier& tier);

// That shell's radius: 3 cm, or more for what is much larger than a person.
double ShellOf(const Skeleton& skeleton);

}  // namespace posecast
