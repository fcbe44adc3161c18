#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

namespace posecast {

// When each of a world's subscribers was last ejected, by name. Past its limit, it forgets the earliest.
class Ejections {
 public:
  static constexpr size_t kMost = 100'000;

  void Add(const std::string& name, double seconds) {
    double& last = by_name_.try_emplace(name, seconds).first->second;
    by_time_.erase({last, name});
    last = std::max(last, seconds);
    by_time_.emplace(last, name);
    if (by_time_.size() > kMost) by_name_.erase(by_time_.extract(by_time_.begin()).value().second);
  }

  bool Bars(const std::string& name, double issued_at) const {
    const auto found = by_name_.find(name);
    return found != by_name_.end() && issued_at <= found->second;
  }

  const std::map<std::string, double>& by_name() const { return by_name_; }

 private:
  std::map<std::string, double> by_name_;
  std::set<std::pair<double, std::string>> by_time_;
};

}  // namespace posecast
