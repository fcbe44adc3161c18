#include "posecast/world/rollback/rollback_event_filter.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "posecast/base/assert.h"
#include "posecast/world/tick/event_numbering.h"

namespace posecast::world_internal {

void WindowBalance::Count(const WorldEvent& event, int sign, bool is_unconfirmed, uint64_t run) {
  POSECAST_ASSERT(event.phase != EventPhase::kPoint && (sign == 1 || sign == -1));
  Counts& counts =
      counts_.try_emplace({event.character, event.type->kind, event.type->id}, Counts{event, run}).first->second;
  counts.open += event.phase == EventPhase::kBegin ? sign : -sign;
  if (event.phase != EventPhase::kBegin) return;
  counts.example = event;
  counts.run = run;
  counts.begins += is_unconfirmed ? sign : 0;
}

void WindowBalance::AddRunsTo(std::vector<uint64_t>& runs) const {
  for (const Counts& counts : counts_ | std::views::values) runs.push_back(counts.run);
}

void WindowBalance::TakeCorrections(std::vector<WorldEvent>& events) {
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

void RollbackEventFilter::StartAt(uint64_t tick, uint64_t timeline) {
  first_ = newest_ = confirmed_ = tick;
  windows_ = {};
  timelines_[SlotOf(tick)] = timeline;
  strikes_.clear();
  unconfirmed_.clear();
}

void RollbackEventFilter::ReturnTo(uint64_t tick) {
  POSECAST_ASSERT(CanReturnTo(tick));
  const auto later = std::ranges::upper_bound(strikes_, tick, {}, &DeliveredStrike::tick);
  unconfirmed_.insert(unconfirmed_.begin(), later, strikes_.end());
  strikes_.erase(later, strikes_.end());
}

void RollbackEventFilter::KeepStrikesOf(CharacterId attacker) {
  for (DeliveredStrike& delivered : unconfirmed_) delivered.is_final |= delivered.strike.attacker == attacker;
}

std::vector<uint64_t> RollbackEventFilter::RunsOfLingeringEvents() const {
  std::vector<uint64_t> runs = lingering_runs_;
  windows_.AddRunsTo(runs);
  return runs;
}

void RollbackEventFilter::FilterEvents(uint64_t tick, uint64_t timeline, TickRuns runs, std::vector<WorldEvent>& events,
                                       std::vector<WorldEvent>& retracted) {
  POSECAST_ASSERT(tick <= newest_ + 1);
  timelines_[SlotOf(tick)] = timeline;
  retracted.clear();
  lingering_runs_.clear();
  if (tick > newest_) {
    newest_ = tick;
    return events_.Set(SlotOf(tick), events);
  }

  lingering_runs_.push_back(runs.before);
  std::vector<WorldEvent> before = events_.Get(SlotOf(tick));
  events_.Set(SlotOf(tick), events);
  // Handles an event that only one of the two runs has. Returns whether to report it now. A window's begin or end is
  // only counted, to be corrected later.
  const auto note_difference = [&](const WorldEvent& event, int sign) {
    if (event.phase != EventPhase::kPoint)
      windows_.Count(event, sign, tick > confirmed_, sign > 0 ? runs.now : runs.before);
    return event.phase == EventPhase::kPoint && tick > confirmed_;
  };
  for (const WorldEvent& event : std::exchange(events, {})) {
    const auto own = std::ranges::equal_range(before, event.character, {}, &WorldEvent::character);
    const auto same = std::ranges::find_if(
        own, [&](const WorldEvent& old) { return old.type == event.type && old.phase == event.phase; });
    if (same != own.end()) {
      same->type = nullptr;  // Marks the old event as matched.
    } else if (note_difference(event, 1)) {
      events.push_back(event);
    }
  }
  for (const WorldEvent& old : before) {
    if (old.type != nullptr && note_difference(old, -1)) retracted.push_back(old);
  }
  if (tick < newest_ || windows_.empty()) return;
  windows_.AddRunsTo(lingering_runs_);
  windows_.TakeCorrections(events);
  Renumber(events);
}

void RollbackEventFilter::FilterStrikes(uint64_t tick, std::vector<Strike>& strikes, std::vector<Strike>& retracted) {
  while (!strikes_.empty() && !CanReturnTo(strikes_.front().tick)) strikes_.pop_front();
  std::erase_if(strikes, [&](const Strike& strike) {
    const auto same = std::ranges::find_if(unconfirmed_, [&](const DeliveredStrike& old) {
      return old.strike.attacker == strike.attacker && old.strike.weapon == strike.weapon &&
             old.strike.hit.character == strike.hit.character;
    });
    const bool is_new = same == unconfirmed_.end() && tick > confirmed_;
    if (same != unconfirmed_.end()) {
      strikes_.push_back({tick, same->strike, same->tick <= confirmed_});
      unconfirmed_.erase(same);
    } else if (is_new) {
      strikes_.push_back({tick, strike});
    }
    return !is_new;
  });
  if (tick < newest_) return;
  for (DeliveredStrike& delivered : std::exchange(unconfirmed_, {})) {
    if (delivered.tick > confirmed_ && !delivered.is_final) retracted.push_back(std::move(delivered.strike));
  }
}

}  // namespace posecast::world_internal
