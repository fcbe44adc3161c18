// Writes sockets and hitboxes as a rig file has them, in metres. `init` writes these, and `inspect` shows them.
#pragma once

#include <string>

#include "posecast/import/rig/joint_units.h"

namespace posecast::authoring {

// Each returns one member of a JSON object. `unit` is the scale of the socket's or the hitbox's joint.
std::string SocketText(const Skeleton& skeleton, const Socket& socket, const JointScale& unit);
std::string HitboxText(const Skeleton& skeleton, const Hitbox& hitbox, const JointScale& unit);

}  // namespace posecast::authoring
