#include "posecast/stream/history/event_history.h"

#include <algorithm>

#include "posecast/world/tick/event_numbering.h"

namespace posecast {

size_t EventHistory::Tick::size() const {
  constexpr size_t kIdsAnEvent = sizeof(WorldEvent) / sizeof(CharacterId);
  size_t ids = 0;
  for (const auto& [name, rule] : rule_changes) {
    ids += kIdsAnEvent;
    if (rule == nullptr) continue;
    ids += rule->hidden.size() + (rule->only ? rule->only->size() : 0);
    if (rule->interest && rule->interest->characters) ids += rule->interest->characters->size();
  }
  return events.size() + spawns.size() + ids / kIdsAnEvent;
}

void EventHistory::KeepRecording(const WorldView& world, bool with_positions) {
  needed_until_ = world.tick() + MostTicks(world);
  if (with_positions) positions_needed_until_ = needed_until_;
  locations_.Start(world, with_positions);
}

void EventHistory::LeaseAssets(const WorldView& world) {
  if (leases_.empty() || leases_.back().second != world.assets_lease()) leases_.emplace_back(0, world.assets_lease());
  leases_.back().first = last_tick_ + 1;
}

bool EventHistory::ReleaseAssets() {
  const uint64_t oldest = ticks_.empty() ? last_tick_ : ticks_.front()->tick;
  const size_t before = leases_.size();
  while (leases_.size() > 1 && leases_.front().first < oldest) leases_.pop_front();
  return leases_.size() < before;
}

void EventHistory::Record(const WorldView& world, ViewRules& rules) {
  LeaseAssets(world);
  is_resimulating_ = world.tick() <= last_tick_;
  std::vector<WorldEvent> events = std::exchange(carried_, {});
  const bool must_sort = !events.empty();
  if (world.tick() <= needed_until_) events.insert(events.end(), world.events().begin(), world.events().end());
  if (is_resimulating_) {
    carried_ = std::move(events);
    return;
  }
  if (must_sort) Renumber(events);
  if (world.tick() > last_tick_ + 1) {
    ticks_.clear();
    events_ = 0;
  }
  last_tick_ = world.tick();

  ViewRules::ByName rule_changes = rules.ExchangeChanges({});
  if (last_tick_ > positions_needed_until_) locations_.StopPositions();
  if (last_tick_ > needed_until_) {
    locations_.Stop();
  } else {
    Tick tick{last_tick_, next_id_, std::move(events), {}, std::move(rule_changes), locations_.Update(world)};
    for (auto id = std::ranges::lower_bound(world.characters(), next_id_); id != world.characters().end(); ++id)
      tick.spawns.emplace_back(*id, world.instance_at(id - world.characters().begin()).placement().position);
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
