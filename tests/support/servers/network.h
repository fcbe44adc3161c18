// Free ports and HTTP requests, for tests that run a real server.
#pragma once

#include <map>
#include <string>

namespace posecast::test {

// Returns a loopback address with a free port, for a program that cannot choose its own. Each call returns a different
// port.
std::string FreeAddress();

// The answer to an HTTP request.
struct HttpResponse {
  int status = 0;  // The HTTP status, or 0 if there was no answer.
  std::string body;
};

HttpResponse HttpGet(const std::string& address, const std::string& path,
                     const std::multimap<std::string, std::string>& query = {});
// Returns the value of a series on the server's /metrics page. `series` is written as on that page, with its labels.
// Throws if there is no such series.
double MetricOf(const std::string& address, const std::string& series);

}  // namespace posecast::test
