#pragma once

#include <memory>

#include "posecast/world/physics.h"

namespace posecast {

// Ragdolls on Bullet, for one world's WorldHost.
std::unique_ptr<Physics> MakePhysics();

}  // namespace posecast
