#include "posecast/host/world/held_tick.h"

#include <spdlog/spdlog.h>

#include "posecast/host/seconds.h"

namespace posecast {

void HeldTick::End() {
  held_since_ = kNotHeld;
  if (std::exchange(has_warned_, false)) spdlog::info("world {} has ended its held tick", world_name_);
}

void HeldTick::Discard() {
  held_since_ = kNotHeld;
  has_warned_ = false;
}

void HeldTick::WarnIfAbandoned(uint64_t tick) {
  if (seconds() < kAbandonedAfterSeconds || std::exchange(has_warned_, true)) return;
  spdlog::warn("world {} has held tick {} for {:g} s, and its viewers wait; a FinishStep or a new Step ends it",
               world_name_, tick, kAbandonedAfterSeconds);
}

double HeldTick::seconds() const {
  const Clock::time_point since = held_since_;
  return since != kNotHeld ? ToSeconds(Clock::now() - since) : 0;
}

}  // namespace posecast
