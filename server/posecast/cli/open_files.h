// Lets the process have as many connections as the system allows.
#pragma once

#include <sys/resource.h>

namespace posecast::cli {

// Raises the soft limit on open file descriptors to the hard limit. Each connection takes one, and the default on most
// systems is only 1,024.
inline void AllowAllOpenFiles() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace posecast::cli
