#include "posecast/service/monitor.h"

#include <httplib.h>

#include <fmt/core.h>

namespace posecast {
namespace {

constexpr size_t kMonitorThreads = 8;

void ConfigureHttp(httplib::Server& server) {
  server.new_task_queue = [] { return new httplib::ThreadPool(kMonitorThreads); };
  // Each connection holds a thread, and must not hold up a probe or the server's end for long.
  server.set_keep_alive_max_count(1);
  server.set_keep_alive_timeout(1);
  server.set_read_timeout(1);
  server.set_write_timeout(1);
  server.set_payload_max_length(0);
  // By default a second server would silently share the port.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  });
}

}  // namespace

Monitor::Monitor() : server_(std::make_unique<httplib::Server>()) {}

absl::StatusOr<std::unique_ptr<Monitor>> Monitor::Start(Address address, const Sources& sources) {
  std::unique_ptr<Monitor> monitor(new Monitor);
  httplib::Server& server = *monitor->server_;
  ConfigureHttp(server);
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

  const int port = address.port == 0                                 ? server.bind_to_any_port(address.host)
                   : server.bind_to_port(address.host, address.port) ? address.port
                                                                     : -1;
  if (port < 0)
    return absl::UnavailableError(
        fmt::format("cannot serve HTTP on {}; is another server using that port?", address.ToString()));
  monitor->address_ = {std::move(address.host), port};
  monitor->thread_ = std::thread([&server] { server.listen_after_bind(); });
  // Until then, it would not hear that it is to stop.
  while (!server.is_running()) std::this_thread::yield();
  return monitor;
}

Monitor::~Monitor() {
  server_->stop();
  if (thread_.joinable()) thread_.join();
}

}  // namespace posecast
