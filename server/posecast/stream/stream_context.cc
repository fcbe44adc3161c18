#include "posecast/stream/stream_context.h"

#include <random>
#include <utility>

namespace posecast {
namespace {

// Returns `options`, with the default tiers if it has none.
WorldOptions WithTiers(WorldOptions options) {
  if (options.tiers.empty()) options.tiers = DefaultTiers();
  return options;
}

}  // namespace

uint64_t NewWorldId() {
  std::random_device device;
  return uint64_t{device()} << 32 | device();
}

StreamContext::StreamContext(const WorldView& watched, WorldOptions world_options, ClipStore& clips)
    : world(watched),
      options(WithTiers(std::move(world_options))),
      world_id(NewWorldId()),
      dictionary(options.tiers, clips) {}

}  // namespace posecast
