// The form in which a world holds its events, which is cheaper than Event because it copies no strings.
#pragma once

#include <cstdint>

#include "posecast/graph/runtime/delivered_event.h"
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

}  // namespace posecast
