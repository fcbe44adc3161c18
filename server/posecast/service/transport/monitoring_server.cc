#include "posecast/service/transport/monitoring_server.h"

#include <deque>

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "posecast/base/status_macros.h"

namespace posecast {
namespace {

namespace http = boost::beast::http;

// The state of one HTTP connection, which carries a single request and its response.
struct HttpExchange {
  explicit HttpExchange(Listener::Socket socket) : stream(std::move(socket)) {}

  boost::beast::tcp_stream stream;
  boost::beast::flat_buffer buffer;
  http::request<http::empty_body> request;
  http::response<http::string_body> response;
};

// Fills in the response to the exchange's request.
void FillResponse(const MonitoringSources& sources, HttpExchange& exchange) {
  const std::string target(exchange.request.target());
  const std::string path = target.substr(0, target.find('?'));
  const http::verb method = exchange.request.method();
  auto& response = exchange.response;
  const auto answer = [&](http::status status, std::string text) {
    response.result(status);
    response.body() = std::move(text);
  };

  response.set(http::field::content_type, "text/plain");
  if (method != http::verb::get && method != http::verb::head) {
    answer(http::status::method_not_allowed, "only GET and HEAD are served\n");
  } else if (path == "/metrics") {
    response.set(http::field::content_type, "text/plain; version=0.0.4; charset=utf-8");
    answer(http::status::ok, sources.metrics());
  } else if (path == "/livez") {
    answer(http::status::ok, "alive\n");
  } else if (path == "/readyz") {
    sources.is_ready() ? answer(http::status::ok, "ready\n") : answer(http::status::service_unavailable, "not ready\n");
  } else {
    answer(http::status::not_found, "the pages are /livez, /readyz and /metrics\n");
  }
  response.keep_alive(false);
  response.prepare_payload();
  if (method == http::verb::head) response.body().clear();
}

// Answers the connections that a Listener accepts. Only the listener's thread uses it.
class MonitoringServer {
 public:
  explicit MonitoringServer(MonitoringSources sources) : sources_(std::move(sources)) {}

  // Reads one request and answers it, asynchronously.
  void Serve(Listener::Socket socket) {
    const auto exchange = std::make_shared<HttpExchange>(std::move(socket));
    recent_.push_back(exchange);
    if (recent_.size() > kMaxConnections) {
      if (const std::shared_ptr<HttpExchange> oldest = recent_.front().lock()) oldest->stream.close();
      recent_.pop_front();
    }
    exchange->stream.expires_after(kConnectionTimeout);
    http::async_read(exchange->stream, exchange->buffer, exchange->request,
                     [this, exchange](const boost::system::error_code& error, size_t /*bytes*/) {
                       if (error) return;
                       FillResponse(sources_, *exchange);
                       http::async_write(exchange->stream, exchange->response, [exchange](auto... /*outcome*/) {});
                     });
  }

 private:
  // A connection is closed after kConnectionTimeout, or once kMaxConnections newer ones have been accepted.
  static constexpr std::chrono::seconds kConnectionTimeout{5};
  static constexpr size_t kMaxConnections = 256;

  MonitoringSources sources_;
  std::deque<std::weak_ptr<HttpExchange>> recent_;  // The newest connections, oldest first.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> StartMonitoringServer(const Address& address,
                                                                const MonitoringSources& sources) {
  POSECAST_ASSIGN(std::unique_ptr<Listener> listener, Listener::Open(address));
  listener->Start({std::bind_front(&MonitoringServer::Serve, std::make_shared<MonitoringServer>(sources))});
  return listener;
}

}  // namespace posecast
