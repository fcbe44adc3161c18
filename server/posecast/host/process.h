#pragma once

#include <cstdint>

namespace posecast {

// What this process has used, and may use.
struct ProcessUsage {
  static ProcessUsage Now();

  double cpu_seconds = 0;
  uint64_t memory_bytes = 0;  // Resident.
  uint32_t cores = 1;
};

}  // namespace posecast
