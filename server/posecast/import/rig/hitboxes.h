#pragma once

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/body/body_skin.h"
#include "posecast/import/rig/joint_units.h"
#include "posecast/rig/rig.h"

namespace posecast::v1 {
class Hitbox;
class Rig;
}  // namespace posecast::v1

namespace posecast {

inline constexpr int kMaxHitboxes = 1024;

// Without its name, joint and group.
Hitbox ReadShape(const v1::Hitbox& message, const Source& source, Diagnostics& diagnostics);

// Those that the rig file declares, and those that it asks to have fitted. The rig must have its clips.
// `units` converts the file's lengths, for each joint.
void AddHitboxes(const v1::Rig& message, const Source& source, std::span<const JointScale> units, const BodySkin& skin,
                 Rig& rig, Diagnostics& diagnostics);

}  // namespace posecast
