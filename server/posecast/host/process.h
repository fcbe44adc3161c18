// Reads this process's use of the CPU and of memory from the operating system.
#pragma once

#include <cstdint>

namespace posecast {

// This process's CPU time, memory use and available cores at one moment.
struct ProcessUsage {
  static ProcessUsage Now();

  double cpu_seconds = 0;     // The user and system time of all threads, since the process started.
  uint64_t memory_bytes = 0;  // The resident memory.
  uint32_t cores = 1;         // How many cores the process is allowed to run on.
};

}  // namespace posecast
