#pragma once

#include <deque>
#include <map>
#include <tuple>
#include <vector>

#include "posecast/wire/tick.h"
#include "posecast/world/event_ring.h"
#include "posecast/world/world_event.h"

namespace posecast {

// Counts windows as they begin and end, to find the events that would turn one set of open ones into another.
class WindowBalance {
 public:
  // An end counts against a begin; and with a `sign` of -1, each the other way.
  // With `is_news`, a window that both begins and ends is delivered too.
  void Count(const WorldEvent& event, int sign, bool is_news = false, uint64_t run = 0);
  // Appends the runs of the events that it holds.
  void AddRunsTo(std::vector<uint64_t>& runs) const;
  // Appends those events, and starts again.
  void Settle(std::vector<WorldEvent>& events);

  bool empty() const { return counts_.empty(); }

 private:
  struct Counts {
    WorldEvent example;
    uint64_t run;    // That the example is from.
    int open = 0;    // How many more are open than before.
    int begins = 0;  // How many more have begun.
  };

  std::map<std::tuple<CharacterId, EventKind, uint64_t>, Counts> counts_;
};

// What a world's recent ticks have delivered, so that running them again after a rollback delivers only what differs.
class Deliveries {
 public:
  explicit Deliveries(size_t ticks) : timelines_(ticks + 1), events_(ticks + 1) {}

  // Whether it has all the ticks after that one.
  bool CanReturnTo(uint64_t tick) const {
    return tick >= first_ && tick <= newest_ && newest_ - tick < timelines_.size();
  }
  // Tells apart the runs of one tick, which it can return to.
  uint64_t TimelineOf(uint64_t tick) const { return timelines_[SlotOf(tick)]; }
  // The latest tick that has run, which a rollback does not take back.
  uint64_t newest() const { return newest_; }

  void StartAt(uint64_t tick, uint64_t timeline);
  void ReturnTo(uint64_t tick);
  // The attacker's strikes cannot be checked again, so none is retracted.
  void Uphold(CharacterId attacker);
  void Confirm(uint64_t tick) { confirmed_ = std::max(confirmed_, std::min(tick, newest_)); }

  // A tick that has run before keeps only its new points, unless it is confirmed. Windows are put right all at once, on
  // the last such tick.
  void Filter(uint64_t tick, uint64_t timeline, TickRuns runs, std::vector<WorldEvent>& events,
              std::vector<WorldEvent>& retracted);
  // After that, for the same tick. A strike that has only moved to another tick is not new; those that are left over
  // are retracted on the last.
  void Filter(uint64_t tick, std::vector<Strike>& strikes, std::vector<Strike>& retracted);

  // Returns the runs of the events that outlive their tick: those that the last one retracted or put right, and those
  // that wait to be put right.
  std::vector<uint64_t> RunsOfStrayEvents() const;

 private:
  struct Blow {
    uint64_t tick;
    Strike strike;
    bool is_upheld = false;
  };

  size_t SlotOf(uint64_t tick) const { return tick % timelines_.size(); }

  std::vector<uint64_t> timelines_;
  EventRing events_;
  WindowBalance windows_;
  std::vector<uint64_t> stray_runs_;  // Of the last tick's events.
  std::deque<Blow> blows_;            // By tick.
  std::vector<Blow> doubted_;         // Those of the ticks that are being run again.
  uint64_t first_ = 0;
  uint64_t newest_ = 0;
  uint64_t confirmed_ = 0;
};

}  // namespace posecast
