// Formats sockets and hitboxes as the JSON of a rig file, in metres. `init` writes these, and `inspect` shows them.
#pragma once

#include <string>

#include "posecast/import/rig/joint_units.h"

namespace posecast::authoring {

// These return the text `"name": { ... }` for a socket or a hitbox. `unit` converts from its joint's space to metres.
std::string SocketText(const Skeleton& skeleton, const Socket& socket, const JointScale& unit);
std::string HitboxText(const Skeleton& skeleton, const Hitbox& hitbox, const JointScale& unit);

}  // namespace posecast::authoring
