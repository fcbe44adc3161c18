#pragma once

#include <map>
#include <string>

namespace posecast::test {

// On loopback, for a program that cannot choose its own. No two calls give the same.
std::string FreeAddress();

struct Page {
  int status = 0;  // 0 if there was no answer.
  std::string body;
};

Page HttpGet(const std::string& address, const std::string& path,
             const std::multimap<std::string, std::string>& query = {});
// From /metrics. The series is written as there, with its labels. It throws if there is none.
double MetricOf(const std::string& address, const std::string& series);

}  // namespace posecast::test
