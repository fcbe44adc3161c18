// Where a world is in time: which tick it is on, and how far into that tick.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>

#include "posecast/base/assert.h"

namespace posecast::world_internal {

// Counts a world's ticks, and tracks the phase that it is in. It never reads real time. Only the world's thread changes
// it.
class WorldClock {
 public:
  explicit WorldClock(double tick_rate)
      : tick_rate_(tick_rate), timeline_(uint64_t{std::random_device()()} << 32 | std::random_device()()) {}

  // Returns the number of ticks in a second.
  double tick_rate() const { return tick_rate_; }
  double tick_seconds() const { return 1 / tick_rate_; }
  // Returns how many whole ticks it takes to cover `seconds`, and at least 1.
  size_t TicksIn(double seconds) const {
    return std::max<size_t>(static_cast<size_t>(std::ceil(seconds * tick_rate_)), 1);
  }

  // Returns the number of the last tick that has begun.
  uint64_t tick() const { return tick_; }
  bool is_mid_tick() const { return is_mid_tick_; }
  // Returns whether any call has left something for the next tick to apply.
  bool has_waiting_calls() const { return has_waiting_calls_; }
  // Returns the id of the unbroken sequence of ticks that the world is running. It starts at random, and changes with
  // each restore. A save stores the timeline of its tick, so a world can tell whether the save is from its own past.
  uint64_t timeline() const { return timeline_; }
  // Returns how many times the world has been restored to anything but its own recent past.
  uint64_t epoch() const { return epoch_; }

  // Makes has_waiting_calls() true until the next tick begins.
  void NoteWaitingCall() { has_waiting_calls_ = true; }
  void BeginTick() {
    POSECAST_ASSERT(!is_mid_tick_);
    ++tick_;
    is_mid_tick_ = true;
    has_waiting_calls_ = false;
  }
  void EndTick() {
    POSECAST_ASSERT(is_mid_tick_);
    is_mid_tick_ = false;
  }
  // Sets the clock to the end of the saved `tick`, and starts a new timeline.
  void Restore(uint64_t tick, bool is_rollback) {
    tick_ = tick;
    ++timeline_;
    epoch_ += is_rollback ? 0 : 1;
    is_mid_tick_ = has_waiting_calls_ = false;
  }

 private:
  double tick_rate_;
  uint64_t tick_ = 0;
  uint64_t timeline_;
  uint64_t epoch_ = 0;
  bool is_mid_tick_ = false;
  bool has_waiting_calls_ = false;
};

}  // namespace posecast::world_internal
