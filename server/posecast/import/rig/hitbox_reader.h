// Reads a rig file's hitboxes, and generates ones *fitted* to the mesh or the bones where the file asks for that.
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

// Reads a sphere, a capsule or a box, in the file's units. The result has no name, joint or group.
Hitbox ReadShape(const v1::Hitbox& message, const Source& source, Diagnostics& diagnostics);

// Gives the rig the hitboxes that its file declares, and those that the file asks to have fitted. The rig must have its
// clips already. `units` converts the file's lengths, for each joint.
void AddHitboxes(const v1::Rig& message, const Source& source, std::span<const JointScale> units, const BodySkin& skin,
                 Rig& rig, Diagnostics& diagnostics);

}  // namespace posecast
