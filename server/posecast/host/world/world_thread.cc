#include "posecast/host/world/world_thread.h"

#include <utility>

#include <fmt/core.h>

#include "posecast/base/assert.h"

namespace posecast {

WorldThread::WorldThread(std::string world_name, Metrics& metrics, Task on_task_done)
    : world_name_(std::move(world_name)), metrics_(metrics), on_task_done_(std::move(on_task_done)) {}

absl::Status WorldThread::Enqueue(Task task) {
  if (thread_.Post(std::move(task))) return absl::OkStatus();
  const std::lock_guard lock(mutex_);
  return close_reason_;
}

absl::Status WorldThread::Post(Task task) {
  return Enqueue([this, own_task = std::move(task)] {
    own_task();
    on_task_done_();
  });
}

absl::Status WorldThread::PostCall(Task call) {
  if (waiting_calls_ >= kMaxWaitingCalls) {
    return metrics_.Refuse(Limit::kWaitingCalls, fmt::format("world '{}' is overloaded: {} calls are waiting",
                                                             world_name_, kMaxWaitingCalls));
  }
  ++waiting_calls_;
  return Enqueue([this, own_call = std::move(call)] {
    --waiting_calls_;
    own_call();
    on_task_done_();
  });
}

void WorldThread::Stop(const absl::Status& why) {
  // Otherwise Post() would report success for a task that it has dropped.
  POSECAST_ASSERT(!why.ok());
  {
    const std::lock_guard lock(mutex_);
    close_reason_ = why;
  }
  thread_.Stop();
  RunAfterTickTasks();
}

void WorldThread::AfterTick(Task task) {
  POSECAST_ASSERT(is_current());
  after_tick_.push_back(std::move(task));
}

void WorldThread::RunAfterTickTasks() {
  POSECAST_ASSERT(is_current());
  for (const Task& task : std::exchange(after_tick_, {})) task();
}

}  // namespace posecast
