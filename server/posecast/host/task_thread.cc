#include "posecast/host/task_thread.h"

#include <utility>

namespace posecast {

void TaskThread::Start(Timer timer, Clock::time_point first_due) {
  thread_ = std::thread([this, own_timer = std::move(timer), first_due] { Run(own_timer, first_due); });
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
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
  RunWaiting();
}

void TaskThread::RunWaiting() {
  std::unique_lock lock(mutex_);
  const std::vector<Task> taken = std::exchange(tasks_, {});
  lock.unlock();
  for (const Task& task : taken) task();
}

// Tasks and the timer take turns, so that neither can starve the other.
void TaskThread::Run(const Timer& timer, Clock::time_point due) {
  std::vector<Task> taken;
  for (bool stopping = false; !stopping;) {
    {
      std::unique_lock lock(mutex_);
      const auto has_work = [this] { return stopping_ || !tasks_.empty(); };
      if (timer) {
        wake_.wait_until(lock, due, has_work);
      } else {
        wake_.wait(lock, has_work);
      }
      taken.swap(tasks_);
      stopping = stopping_;
    }
    for (const Task& task : taken) task();
    taken.clear();
    if (timer && !stopping && Clock::now() >= due) due = timer();
  }
}

}  // namespace posecast
