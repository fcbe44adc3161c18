// Ragdolls for a world in your own process, simulated by the Bullet physics engine. See docs/ragdolls.md.
#pragma once

#include <memory>

#include "posecast/world/physics.h"

namespace posecast {

// Returns a new simulation, for the `physics` of one world's WorldHost.
std::unique_ptr<Physics> MakePhysics();

}  // namespace posecast
