#include "posecast/world/deliveries.h"

#include <algorithm>
#include <ranges>

namespace posecast {

void WindowBalance::Count(const WorldEvent& event, int sign) {
  auto& [example, count] =
      counts_.try_emplace({event.character, event.type->kind, event.type->id}, event, 0).first->second;
  if (event.phase == EventPhase::kBegin) example = event;
  count += event.phase == EventPhase::kBegin ? sign : -sign;
}

void WindowBalance::Settle(std::vector<WorldEvent>& events) {
  for (auto [event, count] : std::exchange(counts_, {}) | std::views::values) {
    event.phase = count > 0 ? EventPhase::kBegin : EventPhase::kEnd;
    event.weight = count < 0 ? 0 : (event.weight > 0 ? event.weight : 1);
    events.insert(events.end(), std::abs(count), event);
  }
}

void Deliveries::StartAt(uint64_t tick) {
  first_ = newest_ = confirmed_ = tick;
  windows_ = {};
}

void Deliveries::Filter(uint64_t tick, std::vector<WorldEvent>& events, std::vector<WorldEvent>& retracted) {
  Tick& kept = ticks_[tick % ticks_.size()];
  retracted.clear();
  if (tick > newest_) {
    newest_ = tick;
    kept.events = events;
    kept.strikes.clear();
    return;
  }

  std::vector<WorldEvent> before = std::exchange(kept.events, events);
  const auto is_news = [&](const WorldEvent& event, int sign) {
    if (event.phase != EventPhase::kPoint) windows_.Count(event, sign);
    return event.phase == EventPhase::kPoint && tick > confirmed_;
  };
  events.clear();
  for (const WorldEvent& event : kept.events) {
    const auto own = std::ranges::equal_range(before, event.character, {}, &WorldEvent::character);
    const auto same = std::ranges::find_if(
        own, [&](const WorldEvent& old) { return old.type == event.type && old.phase == event.phase; });
    if (same != own.end()) {
      same->type = nullptr;
    } else if (is_news(event, 1)) {
      events.push_back(event);
    }
  }
  for (const WorldEvent& old : before) {
    if (old.type != nullptr && is_news(old, -1)) retracted.push_back(old);
  }
  if (tick < newest_ || windows_.empty()) return;
  windows_.Settle(events);
  Renumber(events);
}

void Deliveries::Filter(uint64_t tick, std::vector<Strike>& strikes) {
  auto& kept = ticks_[tick % ticks_.size()].strikes;
  const auto before = kept;
  std::erase_if(strikes, [&](const Strike& strike) {
    const std::pair blow(strike.attacker, strike.hit.character);
    if (tick <= confirmed_ || std::ranges::find(before, blow) != before.end()) return true;
    kept.push_back(blow);
    return false;
  });
}

}  // namespace posecast
