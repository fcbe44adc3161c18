// The form in which a world holds its events, which is cheaper than Event because it copies no strings.
#pragma once

#include <algorithm>
#include <vector>

#include "posecast/graph/runtime/event_log.h"
#include "posecast/wire/event.h"

namespace posecast {

// An event of a world's latest tick. It points into a graph that a reload may free. To keep the event past its tick,
// convert it with ToEvent(). Posecast's own streams keep a copy of WorldView::assets_lease() instead.
struct WorldEvent : graph::DeliveredEvent {
  // Returns a copy that owns its strings. `tick` is the tick that the event happened on.
  Event ToEvent(uint64_t tick) const {
    return {tick,  character, index,         type->name, type->kind,
            phase, weight,    type->payload, fraction,   graph::SourceOf(*type, slot),
            false, parent};
  }

  CharacterId character;  // The character whose graph emitted the event.
  uint32_t index;         // Counts from 0 among the character's events of the tick.
  CharacterId parent;     // The character that `character` follows, or 0.
};

// Sorts the events by character, keeping each character's in order, and numbers each character's events from 0.
inline void Renumber(std::vector<WorldEvent>& events) {
  std::ranges::stable_sort(events, {}, &WorldEvent::character);
  for (size_t i = 0; i < events.size(); ++i)
    events[i].index = i > 0 && events[i - 1].character == events[i].character ? events[i - 1].index + 1 : 0;
}

}  // namespace posecast
