// A thread with a queue of tasks and an optional timer. Worlds and the server's background jobs run on these.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace posecast {

// Runs tasks in the order in which they were posted, and runs its timer between them whenever that is due.
class TaskThread {
 public:
  using Clock = std::chrono::steady_clock;
  using Task = std::function<void()>;
  // A callback that does periodic work, and returns the time at which it is next due.
  using Timer = std::function<Clock::time_point()>;

  // Tasks may be posted at once. They wait until the owner calls Start() or RunWaiting().
  TaskThread() = default;
  ~TaskThread() { Stop(); }

  // Starts the thread. If there is a `timer`, it first runs at `first_due`.
  void Start(Timer timer = nullptr, Clock::time_point first_due = {});
  // Queues a task, from any thread. Returns false once Stop() has been called, and the task then never runs.
  bool Post(Task task);
  // Runs the waiting tasks, and ends the thread. Do not call this from a task, or from two threads at once.
  void Stop();
  // Runs the queued tasks on the caller's thread. Use this only while the TaskThread is not started.
  void RunWaiting();
  // Makes the timer run no later than `time`. Only a task may call this.
  void RunTimerBy(Clock::time_point time);

  bool is_started() const { return thread_.joinable(); }
  // Returns whether the thread is running and the caller is on a different one. This is for assertions.
  bool is_running_elsewhere() const {
    const std::thread::id id = running_id_;
    return id != std::thread::id() && id != std::this_thread::get_id();
  }

 private:
  // The thread's main loop, which runs the tasks and `timer` until Stop() is called.
  void Run(const Timer& timer);

  Clock::time_point timer_due_;
  std::mutex mutex_;  // Guards `tasks_`, and is held while `stopping_` changes.
  std::condition_variable wake_;
  std::vector<Task> tasks_;
  std::atomic<bool> stopping_ = false;
  std::atomic<std::thread::id> running_id_;  // The thread's id while it is in Run(), and otherwise that of no thread.
  std::thread thread_;
};

}  // namespace posecast
