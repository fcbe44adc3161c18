#include "posecast/world/hits/shot_list.h"

#include <algorithm>

#include "posecast/world/tick/world_clock.h"

namespace posecast::world_internal {

bool ShotList::is_wanted() const {
  if (listener_) return true;
  if (!asked_on_tick_ || clock_.tick() > *asked_on_tick_ + clock_.TicksIn(kSecondsAfterAsking)) return false;
  return shots_.size() < kMaxShotsInTick || shots_[shots_.size() - kMaxShotsInTick].tick != clock_.tick();
}

void ShotList::Add(Shot shot) {
  shot.number = ++last_number_;
  shot.tick = clock_.tick();
  if (listener_) listener_(shot);
  if (shots_.size() == kMaxShots) shots_.pop_front();
  shots_.push_back(std::move(shot));
}

std::vector<Shot> ShotList::Ask(uint64_t after) {
  asked_on_tick_ = clock_.tick();
  return {std::ranges::upper_bound(shots_, after, {}, &Shot::number), shots_.end()};
}

}  // namespace posecast::world_internal
