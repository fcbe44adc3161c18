// Gives each event of a tick its index, which with its tick and its character identifies it.
#pragma once

#include <algorithm>
#include <vector>

#include "posecast/world/world_event.h"

namespace posecast {

// Sorts the events by character, keeping each character's in order, and numbers each character's events from 0.
inline void Renumber(std::vector<WorldEvent>& events) {
  std::ranges::stable_sort(events, {}, &WorldEvent::character);
  for (size_t i = 0; i < events.size(); ++i)
    events[i].index = i > 0 && events[i - 1].character == events[i].character ? events[i - 1].index + 1 : 0;
}

}  // namespace posecast
