// The thread that owns a hosted world, and the queues through which work reaches it.
#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "posecast/host/metrics.h"
#include "posecast/host/task_thread.h"

namespace posecast {

// Runs a world's tasks and its timer, limits how many calls may wait, and remembers why the world was closed.
//
// "The world's thread" means this thread while it runs, and at other times the one thread that is using the world. This
// thread is never started for a borrowed world, which the program that embeds the server ticks on a thread of its own.
class WorldThread {
 public:
  using Clock = TaskThread::Clock;
  using Task = TaskThread::Task;

  static constexpr size_t kMaxWaitingCalls = 10'000;

  // `on_task_done` runs on the world's thread after each posted task.
  WorldThread(std::string world_name, Metrics& metrics, Task on_task_done);

  // Any thread may call the following.

  // Starts the thread, which first runs `timer` at `first_due`.
  void Start(TaskThread::Timer timer, Clock::time_point first_due) { thread_.Start(std::move(timer), first_due); }
  // Queues a task. Once Stop() has been called, drops the task and returns the reason that Stop() was given.
  absl::Status Post(Task task);
  // Like Post(), but for a client's call. Fails with RESOURCE_EXHAUSTED while kMaxWaitingCalls calls are waiting.
  absl::Status PostCall(Task call);
  // Ends the thread, and runs every task that is left, including those that wait for a tick.
  void Stop(const absl::Status& why);
  // Returns whether the caller is on the world's thread. This is for assertions.
  bool is_current() const { return !thread_.is_running_elsewhere(); }

  // Only the world's thread may call the rest.

  // Runs the posted tasks of a world whose thread is never started.
  void RunWaitingTasks() { thread_.RunWaiting(); }
  // Makes the timer run no later than `time`.
  void RunTimerBy(Clock::time_point time) { thread_.RunTimerBy(time); }
  // Queues `task` for the next RunAfterTickTasks().
  void AfterTick(Task task);
  bool has_after_tick_tasks() const { return !after_tick_.empty(); }
  // Runs the tasks that AfterTick() has queued. Tasks that are queued meanwhile wait for the next call.
  void RunAfterTickTasks();

 private:
  // Queues `task` as it is, without a call to `on_task_done_` after it. After Stop(), returns why the world was closed.
  absl::Status Enqueue(Task task);

  const std::string world_name_;
  Metrics& metrics_;
  const Task on_task_done_;
  std::vector<Task> after_tick_;
  std::atomic<size_t> waiting_calls_ = 0;
  std::mutex mutex_;  // Guards `close_reason_`.
  absl::Status close_reason_;
  TaskThread thread_;  // This is last, so that it stops before the members that its tasks use are destroyed.
};

}  // namespace posecast
