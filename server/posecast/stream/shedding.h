// The setting by which an overloaded world makes its streams cheaper.
#pragma once

#include <cstdint>

namespace posecast {

// How much of its streams a world that is short of time gives up.
struct Shedding {
  uint32_t tiers = 0;  // Every character is sent this many tiers coarser.
  uint32_t every = 1;  // Each subscriber gets a frame on at most about one of this many ticks.
};

}  // namespace posecast
