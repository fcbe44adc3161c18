#include "posecast/world/deliveries.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace posecast {

void WindowBalance::Count(const WorldEvent& event, int sign, bool is_news, uint64_t run) {
  Counts& counts =
      counts_.try_emplace({event.character, event.type->kind, event.type->id}, Counts{event, run}).first->second;
  counts.open += event.phase == EventPhase::kBegin ? sign : -sign;
  if (event.phase != EventPhase::kBegin) return;
  counts.example = event;
  counts.run = run;
  counts.begins += is_news ? sign : 0;
}

void WindowBalance::AddRunsTo(std::vector<uint64_t>& runs) const {
  for (const Counts& counts : counts_ | std::views::values) runs.push_back(counts.run);
}

void WindowBalance::Settle(std::vector<WorldEvent>& events) {
  for (const auto& [example, run, open, begins] : std::exchange(counts_, {}) | std::views::values) {
    WorldEvent begin = example;
    WorldEvent end = example;
    begin.phase = EventPhase::kBegin;
    begin.weight = example.weight > 0 ? example.weight : 1;
    end.phase = EventPhase::kEnd;
    end.weight = 0;
    events.insert(events.end(), std::max(-open, 0), end);
    for (int whole = begins - std::max(open, 0); whole > 0; --whole) events.insert(events.end(), {begin, end});
    events.insert(events.end(), std::max(open, 0), begin);
  }
}

void Deliveries::StartAt(uint64_t tick, uint64_t timeline) {
  first_ = newest_ = confirmed_ = tick;
  windows_ = {};
  timelines_[SlotOf(tick)] = timeline;
  blows_.clear();
  doubted_.clear();
}

void Deliveries::ReturnTo(uint64_t tick) {
  const auto later = std::ranges::upper_bound(blows_, tick, {}, &Blow::tick);
  doubted_.insert(doubted_.begin(), later, blows_.end());
  blows_.erase(later, blows_.end());
}

void Deliveries::Uphold(CharacterId attacker) {
  for (Blow& blow : doubted_) blow.is_upheld |= blow.strike.attacker == attacker;
}

std::vector<uint64_t> Deliveries::RunsOfStrayEvents() const {
  std::vector<uint64_t> runs = stray_runs_;
  windows_.AddRunsTo(runs);
  return runs;
}

void Deliveries::Filter(uint64_t tick, uint64_t timeline, TickRuns runs, std::vector<WorldEvent>& events,
                        std::vector<WorldEvent>& retracted) {
  timelines_[SlotOf(tick)] = timeline;
  retracted.clear();
  stray_runs_.clear();
  if (tick > newest_) {
    newest_ = tick;
    return events_.Set(SlotOf(tick), events);
  }

  stray_runs_.push_back(runs.before);
  std::vector<WorldEvent> before = events_.Get(SlotOf(tick));
  events_.Set(SlotOf(tick), events);
  const auto is_news = [&](const WorldEvent& event, int sign) {
    if (event.phase != EventPhase::kPoint)
      windows_.Count(event, sign, tick > confirmed_, sign > 0 ? runs.now : runs.before);
    return event.phase == EventPhase::kPoint && tick > confirmed_;
  };
  for (const WorldEvent& event : std::exchange(events, {})) {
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
  windows_.AddRunsTo(stray_runs_);
  windows_.Settle(events);
  Renumber(events);
}

void Deliveries::Filter(uint64_t tick, std::vector<Strike>& strikes, std::vector<Strike>& retracted) {
  while (!blows_.empty() && !CanReturnTo(blows_.front().tick)) blows_.pop_front();
  std::erase_if(strikes, [&](const Strike& strike) {
    const auto same = std::ranges::find_if(doubted_, [&](const Blow& old) {
      return old.strike.attacker == strike.attacker && old.strike.weapon == strike.weapon &&
             old.strike.hit.character == strike.hit.character;
    });
    const bool is_news = same == doubted_.end() && tick > confirmed_;
    if (same != doubted_.end()) {
      blows_.push_back({tick, same->strike, same->tick <= confirmed_});
      doubted_.erase(same);
    } else if (is_news) {
      blows_.push_back({tick, strike});
    }
    return !is_news;
  });
  if (tick < newest_) return;
  for (Blow& blow : std::exchange(doubted_, {})) {
    if (blow.tick > confirmed_ && !blow.is_upheld) retracted.push_back(std::move(blow.strike));
  }
}

}  // namespace posecast
