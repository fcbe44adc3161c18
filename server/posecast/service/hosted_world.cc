#include "posecast/service/hosted_world.h"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "posecast/v1/tick.pb.h"
#include "posecast/wire/internal/tick_messages.h"

namespace posecast {
namespace {

using Seconds = std::chrono::duration<double>;

// A late world runs ticks back to back to catch up, but gives up time that is further behind than this.
constexpr std::chrono::milliseconds kMostCatchUp{250};

}  // namespace

HostedWorld::HostedWorld(const std::string& name, std::unique_ptr<World> world, std::shared_ptr<ClipStore> clips)
    : owned_(std::move(world)),
      world_(*owned_),
      clips_(std::move(clips)),
      info_{name, world_.tick_rate(), world_.options().stepped},
      thread_(info_.stepped ? TaskThread::Timer() : [this] { return TickOnTime(); }, due_) {}

HostedWorld::HostedWorld(const std::string& name, World& world, std::shared_ptr<ClipStore> clips)
    : world_(world),
      clips_(std::move(clips)),
      info_{name, world.tick_rate(), false, world.tick()},
      thread_(TaskThread::Borrowed()) {}

absl::Status HostedWorld::Post(TaskThread::Task task) {
  const bool posted = thread_.Post([this, own_task = std::move(task)] {
    own_task();
    UpdateInfo();
  });
  if (posted) return absl::OkStatus();
  const std::lock_guard lock(mutex_);
  return closed_;
}

void HostedWorld::Close(const absl::Status& why) {
  {
    const std::lock_guard lock(mutex_);
    closed_ = why;
  }
  thread_.Stop();
  for (const TaskThread::Task& task : std::exchange(after_tick_, {})) task();
  broadcast_.RemoveAll(why);
  feed_.Close(why);
}

WorldInfo HostedWorld::info() const {
  const std::lock_guard lock(mutex_);
  return info_;
}

void HostedWorld::BeginTick() {
  const Clock::time_point start = Clock::now();
  world_.BeginTick();
  CountBusyTime(start);
}

void HostedWorld::EndTick() {
  const Clock::time_point start = Clock::now();
  world_.EndTick();
  Publish();
  CountBusyTime(start);
}

void HostedWorld::Publish() {
  broadcast_.Publish();
  if (feed_.is_wanted()) {
    v1::TickReport report;
    wire::Write(world_.Report(), report);
    feed_.Add(report.SerializeAsString());
  }
  for (const TaskThread::Task& task : std::exchange(after_tick_, {})) task();
  if (!world_.recording().ok() && std::exchange(is_recording_, false))
    spdlog::error("world {} is no longer recorded: {}", info_.name, std::string(world_.recording().message()));
  UpdateInfo();
}

void HostedWorld::CountBusyTime(Clock::time_point start) {
  const std::lock_guard lock(mutex_);
  info_.busy_seconds += Seconds(Clock::now() - start).count();
}

HostedWorld::Clock::time_point HostedWorld::TickOnTime() {
  BeginTick();
  EndTick();
  due_ += period_;
  if (const Clock::time_point now = Clock::now(); now > due_) {
    due_ = std::max(due_, now - kMostCatchUp);
    const std::lock_guard lock(mutex_);
    ++info_.late_ticks;
  }
  return due_;
}

void HostedWorld::UpdateInfo() {
  const std::lock_guard lock(mutex_);
  info_.tick = world_.tick();
  info_.characters = static_cast<uint32_t>(world_.characters().size());
  info_.subscribers = static_cast<uint32_t>(broadcast_.size());
}

}  // namespace posecast
