// What is done with whatever a parser takes, since a fault in its checks shows only in use.
#pragma once

#include "posecast/world/world.h"

namespace posecast::fuzz {

// Ticks it, and asks all that can be asked of it. Its streams must decode.
void Exercise(World world, int ticks = 4);
// Plays each graph and rig. Their snapshots must load.
void Exercise(const std::shared_ptr<const graph::Catalog>& catalog);
void Exercise(std::shared_ptr<const Rig> rig);

}  // namespace posecast::fuzz
