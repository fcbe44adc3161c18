#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "posecast/service/answers.h"
#include "posecast/service/task_thread.h"
#include "posecast/service/tick_feed.h"
#include "posecast/stream/broadcast.h"
#include "posecast/wire/query.h"
#include "posecast/world/world.h"

namespace posecast {

// A world with its subscribers and the thread that owns both. Other threads reach them by posting tasks, each of
// which runs whole between two ticks.
class HostedWorld {
 public:
  HostedWorld(const std::string& name, std::unique_ptr<World> world, std::shared_ptr<ClipStore> clips);
  // Of a world that a game owns and ticks. Tasks wait for it to call RunTasks.
  HostedWorld(const std::string& name, World& world, std::shared_ptr<ClipStore> clips);

  // Fails once the world is closed, with the reason for that.
  absl::Status Post(TaskThread::Task task);
  // Runs the tasks that wait, and ends the streams.
  void Close(const absl::Status& why);
  // As of the last tick or task.
  WorldInfo info() const;

  bool is_borrowed() const { return owned_ == nullptr; }
  TickFeed& feed() { return feed_; }

  // Only for tasks, and for the game that it is borrowed from.
  World& world() { return world_; }
  Broadcast& broadcast() { return broadcast_; }
  Answers& answers() { return answers_; }
  void BeginTick();
  void EndTick();
  // Tells clients and controllers of the tick that has just ended.
  void Publish();
  // Runs the task straight after that.
  void AfterTick(TaskThread::Task task) { after_tick_.push_back(std::move(task)); }
  void RunTasks() { thread_.RunWaiting(); }

 private:
  using Clock = TaskThread::Clock;

  Clock::time_point TickOnTime();
  void UpdateInfo();
  void CountBusyTime(Clock::time_point start);

  std::unique_ptr<World> owned_;
  World& world_;
  std::shared_ptr<ClipStore> clips_;
  Broadcast broadcast_{world_, *clips_};
  TickFeed feed_{NewWorldId(), world_.tick_rate()};
  Answers answers_;
  std::vector<TaskThread::Task> after_tick_;
  bool is_recording_ = true;
  const Clock::duration period_ =
      std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(1 / world_.tick_rate()));
  Clock::time_point due_ = Clock::now() + period_;

  mutable std::mutex mutex_;
  WorldInfo info_;
  absl::Status closed_;

  TaskThread thread_;  // Last, so that it starts after all that it uses, and stops before.
};

}  // namespace posecast
