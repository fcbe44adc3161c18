#include "posecast/service/monitor.h"

#include <httplib.h>

namespace posecast {

absl::StatusOr<std::unique_ptr<HttpServer>> StartMonitor(const Address& address, const MonitorSources& sources) {
  constexpr size_t kThreads = 8;
  return HttpServer::Start(address, kThreads, [&](httplib::Server& server) {
    server.set_keep_alive_max_count(1);
    server.set_payload_max_length(0);
    server.Get("/metrics", [metrics = sources.metrics](const httplib::Request&, httplib::Response& response) {
      response.set_content(metrics(), "text/plain; version=0.0.4; charset=utf-8");
    });
    server.Get("/livez", [](const httplib::Request&, httplib::Response& response) {
      response.set_content("alive\n", "text/plain");
    });
    server.Get("/readyz", [is_ready = sources.is_ready](const httplib::Request&, httplib::Response& response) {
      response.status = is_ready() ? 200 : 503;
      response.set_content(response.status == 200 ? "ready\n" : "not ready\n", "text/plain");
    });
  });
}

}  // namespace posecast
