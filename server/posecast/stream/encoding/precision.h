// Chooses how finely a rig's poses are quantized in each tier.
#pragma once

#include "posecast/codec/coding.h"
#include "posecast/rig/rig.h"
#include "posecast/wire/interest.h"

namespace posecast {

// Chooses the quantization step sizes for `rig` in `tier`. They keep every pose of the rig's clips, and every blend of
// them, within `tier.error`. The error is measured at the joints, on a small sphere around each joint, and at the tips
// of the props in the sockets. A morph target is left out if it moves the mesh by less than `tier.drop_below`.
wire::Coding CodingFor(const Rig& rig, const Tier& tier);

// Characters of nearly the same size share their codings. This returns the smallest power of the square root of 2 that
// is at least `scale` and at least 1, as its exponent.
int SizeClassOf(float scale);

// Returns the tier that a rig must keep at its own size, for it to keep `tier` in a size class.
Tier AtOwnSize(Tier tier, int size_class);

}  // namespace posecast
