#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "posecast/service/task_thread.h"
#include "posecast/stream/broadcast.h"
#include "posecast/wire/query.h"
#include "posecast/world/world.h"

namespace posecast {

// A world with its subscribers and the thread that owns both. Other threads reach them by posting tasks, each of
// which runs whole between two ticks.
class HostedWorld {
 public:
  HostedWorld(const std::string& name, const WorldOptions& options, std::shared_ptr<const graph::Catalog> catalog,
              std::shared_ptr<ClipStore> clips);

  // Fails once the world is closed, with the reason for that.
  absl::Status Post(TaskThread::Task task);
  // Runs the tasks that wait, and ends the streams.
  void Close(const absl::Status& why);
  // As of the last tick or task.
  WorldInfo info() const;

  // Only for tasks.
  World& world() { return world_; }
  Broadcast& broadcast() { return broadcast_; }
  void Tick();

 private:
  using Clock = TaskThread::Clock;

  Clock::time_point TickOnTime();
  void UpdateInfo();

  World world_;
  std::shared_ptr<ClipStore> clips_;
  Broadcast broadcast_;
  const Clock::duration period_;
  Clock::time_point due_;

  mutable std::mutex mutex_;
  WorldInfo info_;
  absl::Status closed_;

  TaskThread thread_;  // Last, so that it starts after all that it uses, and stops before.
};

}  // namespace posecast
