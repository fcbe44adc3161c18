// The setting by which an overloaded world makes its streams cheaper.
#pragma once

#include <cstdint>

namespace posecast {

// How far an overloaded world reduces the detail and the frame rate of its streams.
struct Shedding {
  uint32_t tiers = 0;  // Every character is sent this many tiers coarser.
  uint32_t every = 1;  // Each subscriber gets at most about one frame per `every` ticks.
};

}  // namespace posecast
