// Times the benchmarks' work.
#include <algorithm>
#include <chrono>

#include "bench/bench.h"
#include "posecast/base/assert.h"

namespace posecast::bench {

double TimeOf(absl::FunctionRef<void()> work) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  work();
  return std::chrono::duration<double, std::nano>(Clock::now() - start).count();
}

double Median(std::vector<double> times) {
  POSECAST_ASSERT(!times.empty());
  std::ranges::sort(times);
  return times[times.size() / 2];
}

std::vector<double> TimeInterleaved(const std::vector<std::function<void()>>& tasks, int rounds) {
  std::vector<std::vector<double>> times(tasks.size());
  for (int round = 0; round < rounds; ++round) {
    for (size_t i = 0; i < tasks.size(); ++i) times[i].push_back(TimeOf(tasks[i]));
  }
  std::vector<double> medians(times.size());
  std::ranges::transform(times, medians.begin(), Median);
  return medians;
}

}  // namespace posecast::bench
