#include "posecast/stream/event_history.h"

#include <algorithm>

namespace posecast {

void EventHistory::Record(const World& world) {
  is_behind_ = world.tick() <= last_tick_;
  std::vector<WorldEvent> events = std::exchange(carried_, {});
  const bool must_sort = !events.empty();
  if (world.tick() <= needed_until_) events.insert(events.end(), world.events().begin(), world.events().end());
  if (is_behind_) {
    carried_ = std::move(events);
    return;
  }
  if (must_sort) Renumber(events);
  if (world.tick() > last_tick_ + 1) {
    ticks_.clear();
    events_ = 0;
  }
  last_tick_ = world.tick();

  if (last_tick_ <= needed_until_) {
    Tick tick{last_tick_, next_id_, std::move(events)};
    for (auto id = std::ranges::lower_bound(world.characters(), next_id_); id != world.characters().end(); ++id)
      tick.spawns.emplace_back(*id, world.placement(*id).position);
    events_ += tick.size();
    ticks_.push_back(std::make_shared<const Tick>(std::move(tick)));
  }
  if (!world.characters().empty()) next_id_ = std::max(next_id_, world.characters().back() + 1);

  const size_t keep = last_tick_ <= needed_until_ ? MostTicks(world) : 0;
  while (ticks_.size() > keep || (events_ > kMostEvents && ticks_.size() > 1)) {
    events_ -= ticks_.front()->size();
    ticks_.pop_front();
  }
}

void EventHistory::Adopt(Ticks ticks) {
  ticks_ = std::move(ticks);
  events_ = 0;
  for (const std::shared_ptr<const Tick>& tick : ticks_) events_ += tick->size();
}

}  // namespace posecast
