// The server's HTTP port, which serves Prometheus's metrics and the probes for liveness and readiness.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "posecast/service/transport/listener.h"

namespace posecast {

// The callbacks that supply the pages. They run on the listener's thread.
struct MonitoringSources {
  std::function<std::string()> metrics;  // Returns the text of /metrics.
  std::function<bool()> is_ready;        // Returns whether /readyz is to succeed.
};

// Serves /metrics, /livez and /readyz to anyone who can reach `address`, until the result is destroyed. A connection
// that is slow or silent holds up no other.
absl::StatusOr<std::unique_ptr<Listener>> StartMonitoringServer(const Address& address,
                                                                const MonitoringSources& sources);

}  // namespace posecast
