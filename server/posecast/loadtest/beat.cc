#include "posecast/loadtest/beat.h"

#include <algorithm>
#include <chrono>

namespace posecast::loadtest {
namespace {

constexpr double kMostLateSeconds = 1;

}  // namespace

double Now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

void Beat::Start(double rate, std::function<void(const Turn&)> work) {
  start_ = Now();
  rate_ = rate;
  thread_ = std::thread([this, own_work = std::move(work)] { Run(own_work); });
}

void Beat::Halt() {
  const std::lock_guard lock(mutex_);
  is_halted_ = true;
  halted_.notify_all();
}

void Beat::Stop() {
  Halt();
  if (thread_.joinable()) thread_.join();
}

void Beat::Run(const std::function<void(const Turn&)>& work) {
  for (uint64_t number = 0;; ++number) {
    const double now = Now();
    uint64_t skipped = 0;
    for (; DueOf(number) < now - kMostLateSeconds; ++number) ++skipped;
    std::unique_lock lock(mutex_);
    if (halted_.wait_for(lock, std::chrono::duration<double>(DueOf(number) - now), [this] { return is_halted_; }))
      return;
    lock.unlock();
    work({number, DueOf(number), std::max(DueOf(number), now), skipped});
  }
}

}  // namespace posecast::loadtest
