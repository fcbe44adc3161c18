#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace posecast {

// A thread that runs tasks in the order that they were posted, and may have a timer of its own between them.
class TaskThread {
 public:
  using Clock = std::chrono::steady_clock;
  using Task = std::function<void()>;
  // Returns when it wants to run next.
  using Timer = std::function<Clock::time_point()>;

  // Until it is started, tasks wait for that, or for its owner to call RunWaiting.
  TaskThread() = default;
  ~TaskThread() { Stop(); }

  void Start(Timer timer = nullptr, Clock::time_point first_due = {});

  // False once the thread is stopping, and then the task never runs.
  bool Post(Task task);
  // Runs the tasks that wait, and ends the thread. Not from a task, nor from two threads at once.
  void Stop();
  void RunWaiting();
  // Brings the timer forward, if it would run later than that. Only a task may call this.
  void RunTimerBy(Clock::time_point time) { due_ = std::min(due_, time); }
  bool is_started() const { return thread_.joinable(); }

 private:
  void Run(const Timer& timer);

  Clock::time_point due_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Task> tasks_;
  std::atomic<bool> stopping_ = false;  // It changes under the lock.
  std::thread thread_;
};

}  // namespace posecast
