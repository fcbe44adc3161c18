#include "posecast/host/process.h"

#include <sched.h>
#include <unistd.h>

#include <ctime>
#include <fstream>

namespace posecast {

ProcessUsage ProcessUsage::Now() {
  ProcessUsage usage{static_cast<double>(std::clock()) / CLOCKS_PER_SEC};
  uint64_t pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> resident_pages;
  usage.memory_bytes = resident_pages * sysconf(_SC_PAGESIZE);
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof(allowed), &allowed) == 0) usage.cores = CPU_COUNT(&allowed);
  return usage;
}

}  // namespace posecast
