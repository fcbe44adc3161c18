// When a hosted world's ticks are due, how long they take, and how much stream detail the world can afford.
#pragma once

#include <chrono>
#include <string>

#include <absl/functional/function_ref.h>

#include "posecast/host/world/load_shedder.h"

namespace posecast {

// Keeps a world's schedule, and feeds its lateness to a LoadShedder. A stepped world has no schedule to keep, so it is
// never late and never sheds; its timer only does maintenance. Only the world's thread may use this class.
class TickScheduler {
 public:
  using Clock = std::chrono::steady_clock;

  TickScheduler(std::string world_name, double tick_rate, bool is_stepped);

  // Begins the schedule, and returns when the world's timer should first run.
  Clock::time_point Start();
  // Returns when the tick that is running was due. Between the ticks of a world on its own clock, returns when the
  // next one is due.
  Clock::time_point due() const { return due_; }

  // Every tick calls the following, in this order.

  // Starts to time a tick that was due at `due`.
  void BeginTick(Clock::time_point due);
  // Adds `time`, which one half of the tick spent in the World, to logic_time().
  void AddLogicTime(Clock::duration time) { logic_time_ += time; }
  // Returns how much stream detail to drop for the tick whose logic has just ended.
  Shedding DecideShedding() const;
  // Tells the load shedder that the tick has been published. Returns whether the next tick is already due.
  bool FinishTick(bool has_subscribers);

  // Returns the time that the last tick spent in the World, without saving and frames.
  Clock::duration logic_time() const { return logic_time_; }
  // Returns the load shedder's level, where 0 is full detail.
  uint32_t shed_level() const { return shedder_.level(); }

  // The timer of a world on its own clock calls the following, in this order, and runs its tick after WakeUp().

  // Clamps the excused lateness (see UseSpareTime()) to how late the world still is.
  void WakeUp();
  // Calls `work` with the seconds that can be spared before the next tick, which may be negative. Any lateness that
  // `work` causes is *excused*, which means hidden from the load shedder: sending a few viewers' deferred frames must
  // not lower everyone's detail.
  void UseSpareTime(absl::FunctionRef<void(double seconds)> work);
  // Advances the schedule by one period, and returns when the next tick is due.
  Clock::time_point ScheduleNextTick();

  // The timer of a stepped world calls the following.

  void FinishMaintenance() { maintained_at_ = Clock::now(); }
  // Returns when maintenance should next run, which is much sooner while deferred frames wait to be sent.
  Clock::time_point NextMaintenance(bool has_deferred_frames) const;

 private:
  const std::string world_name_;
  const bool is_stepped_;
  const Clock::duration period_;
  LoadShedder shedder_;
  Clock::time_point due_;
  Clock::time_point maintained_at_;  // When FinishMaintenance() was last called.
  Clock::duration logic_time_{};
  Clock::duration excused_lateness_{};  // The part of the world's lateness that UseSpareTime() has caused.
};

}  // namespace posecast
