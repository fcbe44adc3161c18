#include "posecast/studio/http_server.h"

#include <httplib.h>

#include <fmt/core.h>

namespace posecast {

HttpServer::HttpServer() : server_(std::make_unique<httplib::Server>()) {}

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(Address address, size_t threads, SetUp set_up) {
  std::unique_ptr<HttpServer> http(new HttpServer);
  httplib::Server& server = *http->server_;
  server.new_task_queue = [threads] { return new httplib::ThreadPool(threads); };
  // Each connection holds a thread, so short timeouts keep it from delaying other connections, or the server's
  // shutdown.
  server.set_keep_alive_timeout(1);
  server.set_read_timeout(1);
  server.set_write_timeout(1);
  server.set_tcp_nodelay(true);
  // The library's default options would let a second server share the port in silence.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  });

  const int port = address.port == 0                                 ? server.bind_to_any_port(address.host)
                   : server.bind_to_port(address.host, address.port) ? address.port
                                                                     : -1;
  if (port < 0)
    return absl::UnavailableError(
        fmt::format("cannot serve HTTP on {}; is another server using that port?", address.ToString()));
  http->address_ = {std::move(address.host), port};
  set_up(server);
  http->thread_ = std::thread([&server] { server.listen_after_bind(); });
  // The server would miss a stop() that came before it is running.
  while (!server.is_running()) std::this_thread::yield();
  return http;
}

HttpServer::~HttpServer() {
  server_->stop();
  if (thread_.joinable()) thread_.join();
}

}  // namespace posecast
