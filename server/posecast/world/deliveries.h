#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "posecast/wire/tick.h"
#include "posecast/world/world_event.h"

namespace posecast {

// Counts windows as they begin and end, to find the events that would turn one set of open ones into another.
class WindowBalance {
 public:
  // An end counts against a begin; and with a `sign` of -1, each the other way.
  void Count(const WorldEvent& event, int sign);
  // Appends those events, and starts again.
  void Settle(std::vector<WorldEvent>& events);

  bool empty() const { return counts_.empty(); }

 private:
  std::map<std::tuple<CharacterId, EventKind, uint64_t>, std::pair<WorldEvent, int>> counts_;
};

// What a world's recent ticks have delivered, so that running them again after a rollback delivers only what differs.
class Deliveries {
 public:
  explicit Deliveries(size_t ticks) : ticks_(ticks) {}

  // Whether it has all the ticks after that one.
  bool CanReturnTo(uint64_t tick) const { return tick >= first_ && tick <= newest_ && newest_ - tick <= ticks_.size(); }
  void StartAt(uint64_t tick);
  void Confirm(uint64_t tick) { confirmed_ = std::max(confirmed_, std::min(tick, newest_)); }

  // A tick that has run before keeps only its new points, unless it is confirmed. Windows are put right all at once, on
  // the last such tick.
  void Filter(uint64_t tick, std::vector<WorldEvent>& events, std::vector<WorldEvent>& retracted);
  // After that, for the same tick.
  void Filter(uint64_t tick, std::vector<Strike>& strikes);

 private:
  struct Tick {
    std::vector<WorldEvent> events;
    std::vector<std::pair<CharacterId, CharacterId>> strikes;
  };

  std::vector<Tick> ticks_;
  WindowBalance windows_;
  uint64_t first_ = 0;
  uint64_t newest_ = 0;
  uint64_t confirmed_ = 0;
};

}  // namespace posecast
