#include "posecast/service/hosted_world.h"

#include <algorithm>
#include <utility>

namespace posecast {
namespace {

using Seconds = std::chrono::duration<double>;

// A late world runs ticks back to back to catch up, but gives up time that is further behind than this.
constexpr std::chrono::milliseconds kMostCatchUp{250};

}  // namespace

HostedWorld::HostedWorld(const std::string& name, const WorldOptions& options,
                         std::shared_ptr<const graph::Catalog> catalog, std::shared_ptr<ClipStore> clips)
    : world_(std::move(catalog), options.tick_rate),
      clips_(std::move(clips)),
      broadcast_(world_, options, *clips_),
      period_(std::chrono::duration_cast<Clock::duration>(Seconds(1 / options.tick_rate))),
      due_(Clock::now() + period_),
      info_{name, options.tick_rate, options.stepped},
      thread_(options.stepped ? TaskThread::Timer() : [this] { return TickOnTime(); }, due_) {}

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
  broadcast_.RemoveAll(why);
}

WorldInfo HostedWorld::info() const {
  const std::lock_guard lock(mutex_);
  return info_;
}

void HostedWorld::Tick() {
  const Clock::time_point start = Clock::now();
  world_.Advance();
  broadcast_.Publish();
  UpdateInfo();
  const std::lock_guard lock(mutex_);
  info_.busy_seconds += Seconds(Clock::now() - start).count();
}

HostedWorld::Clock::time_point HostedWorld::TickOnTime() {
  Tick();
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
