#include "posecast/host/task_thread.h"

#include <algorithm>
#include <utility>

#include "posecast/base/assert.h"

namespace posecast {

void TaskThread::Start(Timer timer, Clock::time_point first_due) {
  POSECAST_ASSERT(!is_started());
  timer_due_ = first_due;
  thread_ = std::thread([this, own_timer = std::move(timer)] {
    running_id_ = std::this_thread::get_id();
    Run(own_timer);
    running_id_ = std::thread::id();
  });
}

bool TaskThread::Post(Task task) {
  {
    const std::lock_guard lock(mutex_);
    if (stopping_) return false;
    tasks_.push_back(std::move(task));
  }
  wake_.notify_one();
  return true;
}

void TaskThread::Stop() {
  POSECAST_ASSERT(running_id_.load() != std::this_thread::get_id());
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
  RunWaiting();
}

void TaskThread::RunTimerBy(Clock::time_point time) {
  POSECAST_ASSERT(!is_running_elsewhere());
  timer_due_ = std::min(timer_due_, time);
}

void TaskThread::RunWaiting() {
  POSECAST_ASSERT(!is_started());
  std::unique_lock lock(mutex_);
  const std::vector<Task> taken = std::exchange(tasks_, {});
  lock.unlock();
  for (const Task& task : taken) task();
}

// Tasks and the timer take turns, so that neither can starve the other. When both are behind, each turn may last as
// long as the other's last one did.
void TaskThread::Run(const Timer& timer) {
  std::vector<Task> taken;
  size_t next = 0;
  Clock::duration timer_turn{};
  while (true) {
    if (next == taken.size()) {
      taken.clear();
      next = 0;
      std::unique_lock lock(mutex_);
      const auto has_work = [this] { return stopping_ || !tasks_.empty(); };
      if (timer) {
        wake_.wait_until(lock, timer_due_, has_work);
      } else {
        wake_.wait(lock, has_work);
      }
      if (stopping_ && tasks_.empty()) return;
      taken.swap(tasks_);
    }

    const Clock::time_point start = Clock::now();
    Clock::time_point now = start;
    while (next < taken.size()) {
      std::exchange(taken[next++], nullptr)();
      now = Clock::now();
      if (timer && now >= timer_due_ && now - start >= timer_turn) break;
    }
    if (!timer || now < timer_due_ || stopping_) continue;

    const Clock::duration task_turn = now - start;
    do {
      timer_due_ = timer();
      timer_turn = Clock::now() - now;
    } while (now + timer_turn >= timer_due_ && timer_turn < task_turn);
  }
}

}  // namespace posecast
