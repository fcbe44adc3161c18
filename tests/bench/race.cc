#include <algorithm>
#include <chrono>

#include "bench/bench.h"

namespace posecast::bench {

std::vector<double> Race(const std::vector<std::function<void()>>& contenders, int rounds) {
  using Clock = std::chrono::steady_clock;
  std::vector<std::vector<double>> times(contenders.size());
  for (int round = 0; round < rounds; ++round) {
    for (size_t i = 0; i < contenders.size(); ++i) {
      const Clock::time_point start = Clock::now();
      contenders[i]();
      times[i].push_back(std::chrono::duration<double, std::nano>(Clock::now() - start).count());
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& own : times) {
    std::ranges::sort(own);
    medians.push_back(own[own.size() / 2]);
  }
  return medians;
}

}  // namespace posecast::bench
