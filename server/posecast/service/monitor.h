#pragma once

#include <functional>
#include <string>

#include "posecast/service/http_server.h"

namespace posecast {

struct MonitorSources {
  std::function<std::string()> metrics;
  std::function<bool()> is_ready;
};

// Serves /metrics, /livez and /readyz to anyone who can reach it.
absl::StatusOr<std::unique_ptr<HttpServer>> StartMonitor(const Address& address, const MonitorSources& sources);

}  // namespace posecast
