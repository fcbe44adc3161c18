// Puts to use whatever a parser has accepted, since a gap in the parser's checks may show only in use.
#pragma once

#include "posecast/world/world.h"

namespace posecast::fuzz {

// Runs the world for some ticks, and makes every kind of query. Throws if its streams do not decode.
void Exercise(World world, int ticks = 4);
// Play the catalog's first few graphs and rigs, or the one rig, with extreme input. Both throw if a snapshot does not
// load.
void Exercise(const std::shared_ptr<const graph::Catalog>& catalog);
void Exercise(std::shared_ptr<const Rig> rig);

}  // namespace posecast::fuzz
