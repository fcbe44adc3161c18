#include "support/servers/network.h"

#include <httplib.h>
#include <sys/socket.h>
#include <unistd.h>

#include <stdexcept>

#include <arpa/inet.h>

namespace posecast::test {

std::string FreeAddress() {
  // These ports are below those that the system hands out, so that none is taken while its server is down.
  constexpr int kFirstPort = 10'000;
  constexpr int kPorts = 20'000;
  static int next = getpid() % 200 * 100;
  for (int tries = 0; tries < kPorts; ++tries) {
    const int port = kFirstPort + next++ % kPorts;
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool is_free = bind(probe, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0;
    close(probe);
    if (is_free) return "127.0.0.1:" + std::to_string(port);
  }
  throw std::runtime_error("no port is free");
}

HttpResponse HttpGet(const std::string& address, const std::string& path,
                     const std::multimap<std::string, std::string>& query) {
  const httplib::Result result = httplib::Client("http://" + address).Get(path, query, {});
  return result ? HttpResponse{result->status, result->body} : HttpResponse();
}

double MetricOf(const std::string& address, const std::string& series) {
  const std::string text = HttpGet(address, "/metrics").body;
  const size_t line = text.find('\n' + series + ' ');
  if (line == std::string::npos) throw std::runtime_error("no " + series + " in:\n" + text);
  return std::stod(text.substr(line + series.size() + 2));
}

}  // namespace posecast::test
