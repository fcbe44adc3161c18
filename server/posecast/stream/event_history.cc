#include "posecast/stream/event_history.h"

#include <algorithm>

namespace posecast {

void EventHistory::Record(const World& world) {
  last_tick_ = world.tick();

  if (last_tick_ <= needed_until_) {
    ticks_.push_back({last_tick_, next_id_, {world.events().begin(), world.events().end()}});
    for (auto id = std::ranges::lower_bound(world.characters(), next_id_); id != world.characters().end(); ++id)
      ticks_.back().spawns.emplace_back(*id, world.placement(*id).position);
    events_ += ticks_.back().size();
  }
  if (!world.characters().empty()) next_id_ = std::max(next_id_, world.characters().back() + 1);

  const size_t keep = last_tick_ <= needed_until_ ? MostTicks(world) : 0;
  while (ticks_.size() > keep || (events_ > kMostEvents && ticks_.size() > 1)) {
    events_ -= ticks_.front().size();
    ticks_.pop_front();
  }
}

}  // namespace posecast
