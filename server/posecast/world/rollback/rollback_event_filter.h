// Keeps a rollback from delivering the same events and strikes twice. docs/rollback.md gives the rules.
#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <tuple>
#include <vector>

#include "posecast/wire/tick.h"
#include "posecast/world/rollback/event_ring.h"
#include "posecast/world/tick/tick_runs.h"
#include "posecast/world/world_event.h"

namespace posecast::world_internal {

// Tracks how the windows that game code believes are open differ from those that really are, after a rollback or a
// restore. It then produces *corrections*: the end and begin events that bring game code up to date.
class WindowBalance {
 public:
  // Counts a window's begin or end. `sign` is 1 for one that has happened and was not delivered, and -1 for one that
  // was delivered and no longer happens. With `is_unconfirmed`, a window that both begins and ends gets both
  // corrections. `run` is the execution of a tick (see TickRuns) that the event came from.
  void Count(const WorldEvent& event, int sign, bool is_unconfirmed = false, uint64_t run = 0);
  // Appends the runs of the events that the corrections will be copied from.
  void AddRunsTo(std::vector<uint64_t>& runs) const;
  // Appends the corrections to `events`, and resets the counts.
  void TakeCorrections(std::vector<WorldEvent>& events);

  bool empty() const { return counts_.empty(); }

 private:
  // The difference for one character's windows of one name and kind.
  struct Counts {
    WorldEvent example;  // The event that corrections are copied from.
    uint64_t run;        // The run that the example came from.
    int open = 0;        // How many more are open than game code knows of.
    int begins = 0;      // How many more have begun than game code knows of.
  };

  // The key is the character, and the kind and id of the event's type.
  std::map<std::tuple<CharacterId, EventKind, uint64_t>, Counts> counts_;
};

// Remembers what a world's recent ticks have delivered, so that running those ticks again after a rollback delivers
// only what differs. It runs on the world's thread.
class RollbackEventFilter {
 public:
  // Supports rollbacks of up to `ticks` ticks. It starts at tick 0 of `timeline` (see WorldClock::timeline()).
  RollbackEventFilter(size_t ticks, uint64_t timeline) : timelines_(ticks + 1), events_(ticks + 1) {
    StartAt(0, timeline);
  }

  // Returns whether the filter remembers every tick after `tick`, as a rollback to it needs.
  bool CanReturnTo(uint64_t tick) const {
    return tick >= first_ && tick <= newest_ && newest_ - tick < timelines_.size();
  }
  // Returns the timeline on which the tick last ran. CanReturnTo(tick) must be true.
  uint64_t TimelineOf(uint64_t tick) const { return timelines_[SlotOf(tick)]; }

  // Forgets all that has been delivered, because the world has been restored to `tick` of an unrelated `timeline`.
  void StartAt(uint64_t tick, uint64_t timeline);
  // Records a rollback to the end of `tick`. The strikes of later ticks become *unconfirmed*: each will be retracted
  // unless it happens again.
  void ReturnTo(uint64_t tick);
  // Keeps the attacker's unconfirmed strikes from being retracted, because its weapons cannot be swept again.
  void KeepStrikesOf(CharacterId attacker);
  // Makes all ticks up to and including `tick` final, so that nothing is delivered or retracted when they run again.
  void Confirm(uint64_t tick) { confirmed_ = std::max(confirmed_, std::min(tick, newest_)); }

  // Remembers a tick's events, which must be sorted by character. If the tick has run before, this leaves only the new
  // point events (those that are not windows) in `events`, and puts those that no longer happen in `retracted`. A
  // confirmed tick has neither. Windows are corrected all at once, on the last tick that runs again.
  void FilterEvents(uint64_t tick, uint64_t timeline, TickRuns runs, std::vector<WorldEvent>& events,
                    std::vector<WorldEvent>& retracted);
  // Removes from `strikes` those that have already been delivered. Call it after FilterEvents(). A strike that has only
  // moved to another tick is not new. The last tick that runs again appends the strikes that are still unconfirmed to
  // `retracted`.
  void FilterStrikes(uint64_t tick, std::vector<Strike>& strikes, std::vector<Strike>& retracted);

  // Returns the runs of the events that outlive their own tick: those that the last tick retracted or corrected, and
  // those that wait to be corrected. The programs of these runs must stay alive.
  std::vector<uint64_t> RunsOfLingeringEvents() const;

 private:
  // A strike that game code has been told of.
  struct DeliveredStrike {
    uint64_t tick;
    Strike strike;
    bool is_final = false;  // Whether it must never be retracted.
  };

  // Returns the tick's index in `timelines_` and `events_`, which are ring buffers.
  size_t SlotOf(uint64_t tick) const { return tick % timelines_.size(); }

  std::vector<uint64_t> timelines_;           // The timeline on which each recent tick last ran.
  EventRing events_;                          // The events of each recent tick's last run.
  WindowBalance windows_;                     // The window corrections that are owed since a rollback.
  std::vector<uint64_t> lingering_runs_;      // The runs of the events that the last tick retracted or corrected.
  std::deque<DeliveredStrike> strikes_;       // Sorted by tick.
  std::vector<DeliveredStrike> unconfirmed_;  // The strikes that a rollback has undone, and that may yet happen again.
  uint64_t first_ = 0;                        // The tick of the last StartAt().
  uint64_t newest_ = 0;                       // The latest tick that has run since. A rollback does not lower it.
  uint64_t confirmed_ = 0;                    // The latest tick that is final.
};

}  // namespace posecast::world_internal
