#include "posecast/host/world/tick_scheduler.h"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "posecast/base/assert.h"
#include "posecast/host/seconds.h"

namespace posecast {
namespace {

// A late world runs ticks back to back to catch up, but gives up any time that is further behind than this.
constexpr std::chrono::milliseconds kMaxCatchUp{250};
// How often a stepped world does maintenance: usually, and while deferred frames wait.
constexpr std::chrono::milliseconds kMaintenancePeriod{250};
constexpr std::chrono::milliseconds kDeferredFramesPeriod{4};

}  // namespace

TickScheduler::TickScheduler(std::string world_name, double tick_rate, bool is_stepped)
    : world_name_(std::move(world_name)),
      is_stepped_(is_stepped),
      period_(FromSeconds(1 / tick_rate)),
      shedder_(tick_rate) {}

TickScheduler::Clock::time_point TickScheduler::Start() {
  due_ = Clock::now() + period_;
  return due_;
}

void TickScheduler::BeginTick(Clock::time_point due) {
  due_ = due;
  logic_time_ = {};
}

Shedding TickScheduler::DecideShedding() const {
  return is_stepped_ ? Shedding() : shedder_.Decide(ToSeconds(Clock::now() - due_ - excused_lateness_));
}

bool TickScheduler::FinishTick(bool has_subscribers) {
  if (is_stepped_) return false;
  const Clock::duration taken = Clock::now() - due_;
  const bool was_shedding = shedder_.level() > 0;
  shedder_.RecordTick(ToSeconds(taken - excused_lateness_), has_subscribers);
  const bool is_shedding = shedder_.level() > 0;
  if (is_shedding && !was_shedding) spdlog::warn("world {} is short of time, and sheds stream detail", world_name_);
  if (was_shedding && !is_shedding) spdlog::info("world {} streams in full detail again", world_name_);
  return taken > period_;
}

void TickScheduler::WakeUp() { excused_lateness_ = std::min(excused_lateness_, Clock::now() - due_); }

void TickScheduler::UseSpareTime(absl::FunctionRef<void(double)> work) {
  const Clock::time_point start = Clock::now();
  // The last sixth of the period is left free, as a margin.
  work(ToSeconds(due_ + period_ * 5 / 6 - start));
  excused_lateness_ += Clock::now() - start;
}

TickScheduler::Clock::time_point TickScheduler::ScheduleNextTick() {
  POSECAST_ASSERT(!is_stepped_);
  due_ = std::max(due_ + period_, Clock::now() - kMaxCatchUp);
  return due_;
}

TickScheduler::Clock::time_point TickScheduler::NextMaintenance(bool has_deferred_frames) const {
  POSECAST_ASSERT(is_stepped_);
  return maintained_at_ + (has_deferred_frames ? kDeferredFramesPeriod : kMaintenancePeriod);
}

}  // namespace posecast
