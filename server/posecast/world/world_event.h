#pragma once

#include <algorithm>
#include <vector>

#include "posecast/graph/runtime/event_log.h"
#include "posecast/wire/event.h"

namespace posecast {

// An event of a world's latest tick. It points into a graph that a reload may free, so to keep the event past its tick,
// also keep a copy of World::assets_lease().
struct WorldEvent : graph::DeliveredEvent {
  Event ToEvent(uint64_t tick) const {
    return {tick,  character, index,         type->name, type->kind,
            phase, weight,    type->payload, fraction,   graph::SourceOf(*type, slot),
            false, parent};
  }

  CharacterId character;
  uint32_t index;  // Counts from 0 among the character's events of the tick.
  CharacterId parent;
};

// Sorts them by character, and numbers each one's from 0.
inline void Renumber(std::vector<WorldEvent>& events) {
  std::ranges::stable_sort(events, {}, &WorldEvent::character);
  for (size_t i = 0; i < events.size(); ++i)
    events[i].index = i > 0 && events[i - 1].character == events[i].character ? events[i - 1].index + 1 : 0;
}

// A world numbers each run of a tick, and counts on through rollbacks. An event points into the programs of its run.
struct TickRuns {
  uint64_t before = 0;  // The earlier run of the same tick, if there was one.
  uint64_t now = 0;
};

}  // namespace posecast
