#pragma once

#include <functional>
#include <memory>
#include <string>

#include "posecast/service/listener.h"

namespace posecast {

struct MonitorSources {
  std::function<std::string()> metrics;
  std::function<bool()> is_ready;
};

// Serves /metrics, /livez and /readyz to anyone who can reach it, until the result goes. A connection that is slow or
// silent holds up no other.
absl::StatusOr<std::unique_ptr<Listener>> StartMonitor(const Address& address, const MonitorSources& sources);

}  // namespace posecast
