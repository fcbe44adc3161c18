// Keeps a retargeted body's hands together where the source's are, as on a two-handed weapon. With other shoulders and
// arms, copying each joint's turn would part them or cross them.
#pragma once

#include "posecast/import/retarget/body.h"

namespace posecast {

// Bends the arms of `pose` so that its hands lie as those of `source_pose` do, if those are close together. Does
// nothing unless both bodies are humanoids. Only turns are changed, so the caller must place the joints again.
void JoinHands(const Body& source, const RigidPose& source_pose, const Body& target, RigidPose& pose);

}  // namespace posecast
