#include "posecast/loadtest/load/periodic_thread.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "posecast/base/assert.h"

namespace posecast::loadtest {
namespace {

constexpr double kMostLateSeconds = 1;  // An iteration that is later than this is skipped.

}  // namespace

double Now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

void PeriodicThread::Start(double rate, std::function<void(const Iteration&)> work) {
  POSECAST_ASSERT(rate > 0 && !thread_.joinable());
  start_ = Now();
  rate_ = rate;
  thread_ = std::jthread([this, own_work = std::move(work)](const std::stop_token& stop) { Run(stop, own_work); });
}

void PeriodicThread::Stop() {
  RequestStop();
  if (thread_.joinable()) thread_.join();
}

void PeriodicThread::Run(const std::stop_token& stop, const std::function<void(const Iteration&)>& work) const {
  // These serve only to sleep in a way that a request to stop interrupts.
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;

  for (uint64_t number = 0;; ++number) {
    const double now = Now();
    uint64_t skipped = 0;
    for (; DueTimeOf(number) < now - kMostLateSeconds; ++number) ++skipped;
    const std::chrono::duration<double> until_due(DueTimeOf(number) - now);
    if (sleeper.wait_for(lock, stop, until_due, [&] { return stop.stop_requested(); })) return;
    work({number, DueTimeOf(number), std::max(DueTimeOf(number), now), skipped});
  }
}

}  // namespace posecast::loadtest
