// Shorthands for making a world in a test.
#pragma once

#include "posecast/world/world.h"

namespace posecast::test {

// Both return a new world, and throw if the options are refused.
inline World NewWorld(std::shared_ptr<const graph::Catalog> catalog, const WorldOptions& options, WorldHost host = {}) {
  return World::Create(std::move(catalog), options, std::move(host)).value();
}
inline World NewWorld(std::shared_ptr<const graph::Catalog> catalog, double tick_rate) {
  return NewWorld(std::move(catalog), {.tick_rate = tick_rate});
}

}  // namespace posecast::test
